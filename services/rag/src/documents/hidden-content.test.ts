import ExcelJS from 'exceljs';
import JSZip from 'jszip';
import { describe, expect, test } from 'vitest';
import { readDocument } from './read-document.ts';
import { getDocx } from './test-files.ts';

async function readText(type, file) {
  const chunking = { size: 1000, overlap: 0 };
  const chunks = await readDocument({ type, file: Buffer.from(file), chunking });
  return chunks.map(({ content }) => content).join('\n');
}

describe('xlsx', () => {
  function buildWorkbook(editSheet) {
    const workbook = new ExcelJS.Workbook();
    const sheet = workbook.addWorksheet('Sheet1');
    sheet.addRows([
      ['Name', 'Pay', 'Team'],
      ['Ann', 900, 'Red'],
      ['Bob', 700, 'Blue'],
    ]);
    editSheet(sheet);
    return workbook.xlsx.writeBuffer();
  }

  test('hidden rows and columns are omitted', async () => {
    const file = await buildWorkbook((sheet) => {
      sheet.getColumn(2).hidden = true;
      sheet.getRow(3).hidden = true;
    });
    expect(await readText('xlsx', file)).toBe('Name | Team\nAnn | Red');
  });

  test('a row of zero height and a column of zero width are omitted', async () => {
    const archive = await JSZip.loadAsync(
      await buildWorkbook((sheet) => {
        sheet.getColumn(2).width = 77;
        sheet.getRow(3).height = 77;
      }),
    );
    const path = 'xl/worksheets/sheet1.xml';
    archive.file(
      path,
      (await archive.file(path)?.async('string'))?.replaceAll('"77"', '"0"') ?? '',
    );
    const file = await archive.generateAsync({ type: 'nodebuffer' });
    expect(await readText('xlsx', file)).toBe('Name | Team\nAnn | Red');
  });

  test('a cell with the blank number format is omitted', async () => {
    const file = await buildWorkbook((sheet) => {
      sheet.getCell('C3').numFmt = ';;;';
    });
    expect(await readText('xlsx', file)).toBe('Name | Pay | Team\nAnn | 900 | Red\nBob | 700');
  });

  test('a merged cell is kept while a part of it is visible', async () => {
    const file = await buildWorkbook((sheet) => {
      sheet.mergeCells('A3:B3');
      sheet.getColumn(1).hidden = true;
    });
    expect(await readText('xlsx', file)).toBe('Pay | Team\n900 | Red\nBob | Blue');
  });
});

describe('docx', () => {
  const buildRun = (text, properties = '') =>
    `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;

  test('runs hidden directly or by a style are omitted', async () => {
    const archive = await JSZip.loadAsync(
      await getDocx(
        `<w:p><w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>${buildRun('A')}${buildRun('x', '<w:vanish/>')}
          ${buildRun('B', '<w:vanish w:val="0"/>')}${buildRun('y', '<w:rStyle w:val="Derived"/>')}</w:p>
        <w:p><w:pPr><w:pStyle w:val="Note"/></w:pPr>${buildRun('z')}${buildRun('C', '<w:vanish w:val="false"/>')}</w:p>
        <w:p>${buildRun('D', '<w:rStyle w:val="Cycle"/>')}</w:p>`,
      ),
    );
    archive.file(
      'word/styles.xml',
      `<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
        <w:style w:type="paragraph" w:styleId="Note"><w:rPr><w:vanish/></w:rPr></w:style>
        <w:style w:type="character" w:styleId="Base"><w:rPr><w:vanish/></w:rPr></w:style>
        <w:style w:type="character" w:styleId="Derived"><w:basedOn w:val="Base"/></w:style>
        <w:style w:type="character" w:styleId="Cycle"><w:basedOn w:val="Cycle"/></w:style>
      </w:styles>`,
    );
    const text = await readText('docx', await archive.generateAsync({ type: 'nodebuffer' }));
    expect(text.split(/\s+/)).toEqual(['AB', 'C', 'D']);
  });
});

describe('html', () => {
  test.each([
    '<p hidden>secret</p>',
    '<div style="color: red; DISPLAY : none !important"><h1>secret</h1></div>',
    '<span style="visibility:hidden">secret</span>',
    '<span style="opacity:0">secret</span>',
    '<span style="font-size:0px"><b>secret</b></span>',
    '<img hidden alt="secret">',
    '<pre><span hidden>secret</span></pre>',
    '<table><tr hidden><td>secret</td></tr><tr><td style="display:none">secret</td></tr></table>',
    '<style>/* x */ h2, .a.b { display: none }</style><p class="b a">secret</p>',
    '<style>@import "x"; #n > p { display: none } p { display: block }</style><div id="n"><p>secret</div>',
  ])('hidden text is omitted: %s', async (html) => {
    expect(await readText('html', `<p>visible</p>${html}`)).toBe('visible');
  });

  test.each([
    '<style>@media print { p { display: none } }</style><p>visible</p>',
    '<style>.tab { display: none } .tab.active { display: block }</style><p class="tab active">visible',
    '<style>nav p, p:empty, p::after { display: none }</style><p>visible</p>',
    '<div style="font-size:0"><span style="font-size:12px;opacity:0.5">visible</span></div>',
    '<body style="display:none"><p hidden="until-found" aria-hidden="true">visible</p>',
  ])('visible text is kept: %s', async (html) => {
    expect(await readText('html', html)).toBe('visible');
  });

  test('a hidden element in Markdown is omitted', async () => {
    expect(await readText('md', 'visible\n\n<div style="display:none">secret</div>')).toBe(
      'visible',
    );
  });
});
