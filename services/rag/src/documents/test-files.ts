import JSZip from 'jszip';

const latinFont = '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>';
/** Named but not embedded, as report generators write it. */
const chineseFont = `<< /Type /Font /Subtype /Type0 /Encoding /UniGB-UCS2-H /DescendantFonts [
  << /Subtype /CIDFontType0 /BaseFont /STSong-Light /FontDescriptor << /FontName /STSong-Light >>
  /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >> ] >>`;

function shownLine(line: string): string {
  if (!/\p{sc=Han}/u.test(line)) return `/L 12 Tf (${line}) '`;
  return `/C 12 Tf <${Buffer.from(line, 'utf16le').swap16().toString('hex')}> '`;
}

/** A PDF with one page for each list of lines. A page without lines holds only a picture. */
export function getPdf(...pages: string[][]): Buffer {
  const picture = 'q 9 0 0 9 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q';
  const font = `<< /Font << /L ${latinFont} /C ${chineseFont} >> >>`;
  const kids = pages.map((_, at) => `${3 + 2 * at} 0 R`).join(' ');
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${kids}] /MediaBox [0 0 600 800] >>`,
    ...pages.flatMap((lines, at) => {
      const shown = lines.map(shownLine).join(' ');
      const stream = shown ? `BT 14 TL 50 750 Td ${shown} ET` : picture;
      return [
        `<< /Type /Page /Parent 2 0 R /Resources ${font} /Contents ${4 + 2 * at} 0 R >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF`);
}

export function docxParagraph(text: string, style = 'Normal'): string {
  return `<w:p><w:pPr><w:pStyle w:val="${style}"/></w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;
}

export function getDocx(body: string): Promise<Buffer> {
  const namespace = 'http://schemas.openxmlformats.org/wordprocessingml/2006/main';
  const document = `<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`;
  return new JSZip()
    .file('word/document.xml', document)
    .generateAsync({ type: 'nodebuffer', compression: 'DEFLATE' });
}
