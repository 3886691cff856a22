import JSZip from 'jszip';

const cellParts =
  /^\/?xl\/(workbook|styles|sharedStrings|_rels\/workbook|worksheets\/\w+)\.xml(\.rels)?$/;

/** exceljs fails on the charts, tables and comments of other programs, so it is given none. */
export async function cellsAlone(file: Buffer): Promise<ArrayBuffer> {
  const archive = await JSZip.loadAsync(file);
  for (const { name } of archive.filter((path, { dir }) => !dir && !cellParts.test(path))) {
    archive.remove(name);
  }
  await dropPrefixes(archive);
  await markZeroHeightRows(archive);
  const styles = archive.file('xl/styles.xml');
  if (styles) archive.file(styles.name, quoteEscapes(await styles.async('string')));
  // Parts that are already deflated are copied as they are.
  return archive.generateAsync({ type: 'arraybuffer', compression: 'DEFLATE' });
}

/** .NET's libraries write `<x:row>`, which exceljs does not know for a `<row>`. */
async function dropPrefixes(archive: JSZip): Promise<void> {
  const workbook = await archive.file('xl/workbook.xml')?.async('string');
  const prefix = /<(\w+:)workbook\b/.exec(workbook ?? '')?.[1];
  if (!prefix) return;
  const tagStart = new RegExp(`(</?)${prefix}`, 'g');
  for (const part of archive.file(/\.xml$/)) {
    archive.file(part.name, (await part.async('string')).replace(tagStart, '$1'));
  }
}

/** exceljs reads a row's height of 0 as the default height. */
async function markZeroHeightRows(archive: JSZip): Promise<void> {
  for (const part of archive.file(/worksheets\/\w+\.xml$/)) {
    const xml = await part.async('string');
    const marked = xml.replace(/<row [^<>]*\bht="0(\.0*)?"[^<>]*>/g, (tag) =>
      tag.replace(/ hidden="\w+"/, '').replace('<row ', '<row hidden="1" '),
    );
    if (marked !== xml) archive.file(part.name, marked);
  }
}

/** exceljs drops a format's backslashes, which makes `0\.0,"万"` ten times too large. */
function quoteEscapes(styles: string): string {
  return styles.replace(/(?<=formatCode=")[^"]*/g, (code) =>
    code.replace(/&quot;.*?&quot;|\[.*?\]|\\(&(?!quot)\w+;|[^&])/g, (whole, escaped) =>
      escaped ? `&quot;${escaped}&quot;` : whole,
    ),
  );
}
