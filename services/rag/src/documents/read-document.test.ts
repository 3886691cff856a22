import ExcelJS from 'exceljs';
import iconv from 'iconv-lite';
import JSZip from 'jszip';
import { describe, expect, test } from 'vitest';
import { readDocument } from './read-document.ts';
import { docxParagraph, getDocx, getPdf } from './test-files.ts';

const read = (type, file, chunking = {}) =>
  readDocument({
    type,
    file: Buffer.from(file),
    chunking: { size: 1000, overlap: 0, ...chunking },
  });
const getText = async (...args) => (await read(...args)).map(({ content }) => content);

async function workbook(fill, name = 'Sheet1') {
  const book = new ExcelJS.Workbook();
  fill(book.addWorksheet(name));
  return book.xlsx.writeBuffer();
}

describe('encodings', () => {
  const savings = [
    ['gbk', false],
    ['utf8', false],
    ['utf8', true],
    ['utf16le', true],
    ['utf16be', true],
    ['utf16le', false],
  ];
  test.each(savings)('%s (mark: %s) gives the same text', async (encoding, addBOM) => {
    const saved = iconv.encode('地区,口径', encoding, { addBOM });
    expect(await getText('csv', saved)).toEqual(['地区 | 口径']);
    expect(await getText('txt', saved)).toEqual(['地区,口径']);
  });

  test.each(['BMW 7系列', 'MZ-80 manual', 'OTTO orders', 'ID3 tags'])(
    '%s matches a binary signature, and is read only with a byte order mark',
    async (text) => {
      const content = `${text}，地区口径说明`;
      await expect(read('txt', content)).rejects.toThrow(/byte order mark/);
      expect(await getText('txt', `\ufeff${content}`)).toEqual([content]);
    },
  );

  test('Chinese is intact after a long stretch of ASCII', async () => {
    const chunks = await getText('txt', `${'Plain words. '.repeat(30_000)}\n\n地区口径`);
    expect(chunks.at(-1)).toMatch(/地区口径$/);
  });

  test('Windows line ends, its code page and decomposed accents change nothing', async () => {
    const text = 'The café’s refund policy\n\nRefunds take five days – at most.';
    for (const saved of [
      iconv.encode(text.replaceAll('\n', ' \r\n'), 'cp1252'),
      text.normalize('NFD'),
    ]) {
      expect(await getText('txt', saved)).toEqual([text]);
    }
  });
});

describe('one document in several formats', () => {
  const expected = [
    { content: 'Refunds\n\nThey take five days & no more.', section: 'Refunds', page: null },
    { content: 'Fees\n\nRegion | Fee\nEast | 0.10', section: 'Refunds › Fees', page: null },
  ];
  const rows = [
    ['Region', 'Fee'],
    ['East', '0.10'],
  ];

  test('Markdown', async () => {
    const table = '| Region | Fee |\n|---|---|\n| East | 0.10 |';
    const text = `# Refunds\nThey take **five** days\n& no more.\n\n## Fees\n${table}`;
    expect(await read('md', text)).toEqual(expected);
  });

  test('HTML', async () => {
    const html = `<title>x</title><style>p{}</style><H1>Refunds</H1><script>let a</script>
      <p>They take <b>five</b>&nbsp;days &amp; no more.<h2>Fees</h2>
      <table><tr><th>Region<th>Fee<tr><td><p>East<td>0.10</table>`;
    expect(await read('html', html)).toEqual(expected);
  });

  test('DOCX', async () => {
    const cell = (text) => `<w:tc>${docxParagraph(text)}</w:tc>`;
    const table = rows.map((row) => `<w:tr>${row.map(cell).join('')}</w:tr>`).join('');
    const body = [
      docxParagraph('Refunds', 'Heading1'),
      docxParagraph('They take five days &amp; no more.'),
      docxParagraph('Fees', 'Heading2'),
      `<w:tbl>${table}</w:tbl>`,
    ];
    expect(await read('docx', await getDocx(body.join('')))).toEqual(expected);
  });

  test('a Chinese PDF need not embed its font', async () => {
    expect(await getText('pdf', getPdf(['华东包括上海和江苏。']))).toEqual([
      '华东包括上海和江苏。',
    ]);
  });

  test("Markdown's front matter is no heading", async () => {
    expect(await read('md', '---\r\ntitle: Refunds\r\n---\r\nFive days.')).toEqual([
      { content: 'title: Refunds\n\nFive days.', section: null, page: null },
    ]);
  });

  test('a log with color codes needs a byte order mark, and loses the codes', async () => {
    await expect(read('log', '\x1b[32mstarted')).rejects.toThrow(/control characters/);
    expect(await getText('log', '\ufeff\x1b[32mstarted\x1b[0m at six')).toEqual(['started at six']);
  });

  test('a PDF keeps its pages, and not its line breaks', async () => {
    const pdf = getPdf(['They take five', 'days at most.'], [], ['Fees are low.']);
    expect(await read('pdf', pdf)).toEqual([
      { content: 'They take five days at most.', page: 1, section: null },
      { content: 'Fees are low.', page: 3, section: null },
    ]);
  });
});

describe('what only looks like markup', () => {
  test.each([
    '发货需要3~5天，退款需要7~10天。',
    'The box is 20*30*40 cm, and holds 2**3 or 3**2.',
    'It returns a List<String> if a<b and c>d.',
    'Put the name in the <title> tag, and not in a <script>.\n\nThe rest is kept.',
    '<customer>\n\n<style> is a tag too.',
    'Net[^1]\n\n[^1]: Untaxed\n\n[注]: 金额不含税',
    'The fee is ~~100~~ 80.',
  ])('stays in Markdown: %j', async (text) => {
    expect(await getText('md', text)).toEqual([text]);
  });

  test('is told from real markup', async () => {
    const text = `<style>p {}</style>\n\n<!-- draft -->\n<p align="center">*</p>\n
See *the*<br>**[terms][1]**.\n\n- [x] paid\n- [ ] sent\n\n[1]: docs/terms.md`;
    expect(await getText('md', text)).toEqual(['*\n\nSee the\nterms.\n\n[x] paid\n\n[ ] sent']);
  });
});

test.each([
  ['Up to 10<sup>6</sup> by the 1<sup>st</sup>', 'Up to 10^6 by the 1st'],
  ['<del>100</del><ins>80</ins>', '~~100~~80'],
  ['<select><option>10<option>20</select>', '10\n\n20'],
  ['<pre>10<br>20</pre>', '10\n20'],
])('numbers do not run together in %s', async (html, text) => {
  expect(await getText('html', html)).toEqual([text]);
});

describe('tables', () => {
  test.each([
    [123_456, '0\\.0,"万"', '12.3万'],
    [12, '0\\ \\m', '12 m'],
    [-5, '0_);\\(0\\)', '(5)'],
    [1.5, '[h]:mm', '36:00'],
    [46_235, 'yyyy\\-mm\\-dd', '2026-08-01'],
  ])('%d in the format %s reads as %s', async (value, numFmt, text) => {
    const file = await workbook((sheet) => Object.assign(sheet.getCell('A1'), { value, numFmt }));
    expect(await getText('xlsx', file)).toEqual([text]);
  });

  test.each([
    'Region,Note\nEast,"a, b"\nWest,c\n',
    'Region;Note\r\nEast;a, b\r\nWest;c',
    'sep=;\nRegion;Note\nEast;a, b\nWest;c',
    'Region\tNote\n\nEast\ta, b\n\t\nWest\tc',
    ',"Region","Note",\n,East ,"a, b",\n,West,c,\n,,,',
  ])('%j', async (csv) => {
    expect(await getText('csv', csv)).toEqual(['Region | Note\nEast | a, b\nWest | c']);
  });

  test('every chunk starts with the header, and not with the title above it', async () => {
    const csv = `Fees, by region\n\nRegion;Fee\n${'East;10,5\n'.repeat(20)}`;
    const [first, ...rest] = await getText('csv', csv, { size: 100 });
    expect(first).toMatch(/^Fees, by region\n\nRegion \| Fee\nEast \| 10,5\n/);
    expect(rest.length).toBeGreaterThan(1);
    for (const chunk of rest) expect(chunk).toMatch(/^Region \| Fee(\nEast \| 10,5)+$/);
  });

  test("a sheet's links, and comments that another program filed elsewhere, do no harm", async () => {
    const archive = await JSZip.loadAsync(
      await workbook((sheet) => {
        sheet.addRow(['Region', { text: 'Fee', hyperlink: 'https://example.com' }]);
        sheet.getCell('A1').note = 'A comment';
      }),
    );
    archive.file('xl/comments/comment1.xml', archive.file('xl/comments1.xml').async('string'));
    const file = await archive.remove('xl/comments1.xml').generateAsync({ type: 'nodebuffer' });
    expect(await getText('xlsx', file)).toEqual(['Region | Fee']);
  });

  test('a time of day has no date in a workbook that counts from 1904', async () => {
    const file = await workbook((sheet) => {
      sheet.workbook.properties.date1904 = true;
      Object.assign(sheet.getCell('A1'), { value: 0.375, numFmt: 'h:mm' });
    });
    expect(await getText('xlsx', file)).toEqual(['09:00:00']);
  });

  test('a workbook may write its tags with a prefix', async () => {
    const archive = await JSZip.loadAsync(await workbook((sheet) => sheet.addRow(['East', 5])));
    for (const part of archive.file(/^xl\/.*\.xml$/)) {
      const xml = (await part.async('string')).replace('xmlns=', 'xmlns:x=');
      archive.file(part.name, xml.replace(/(<\/?)(?=\w+[\s/>])/g, '$1x:'));
    }
    const file = await archive.generateAsync({ type: 'nodebuffer' });
    expect(await getText('xlsx', file)).toEqual(['East | 5']);
  });

  test('a sheet reads as it is shown', async () => {
    const file = await workbook((sheet) => {
      sheet.addRow(['Region', 'Rate', 'Since', 'Fee', 'Left']);
      const zero = { formula: '1-1', result: 0 };
      sheet.addRow([{ richText: [{ text: 'Ea' }, { text: 'st' }] }, 0.125, new Date(0), 0.1, zero]);
      sheet.addRow([null, 0.1 + 0.2]);
      sheet.mergeCells('A2:A3');
      sheet.getCell('B2').numFmt = '0.0%';
      sheet.getCell('D2').numFmt = '0.00';
    }, 'Rates');
    const rows =
      'Region | Rate | Since | Fee | Left\nEast | 12.5% | 1970-01-01 | 0.10 | 0\nEast | 0.3';
    expect(await read('xlsx', file)).toEqual([
      { content: `Rates\n\n${rows}`, section: 'Rates', page: null },
    ]);
  });
});

test('a separator cuts, even one that is markup', async () => {
  expect(await getText('txt', 'One.###Two.', { separator: '###' })).toEqual(['One.', 'Two.']);
  expect(await getText('md', 'One.\nTwo.', { separator: '\n' })).toEqual(['One.', 'Two.']);
  expect(await getText('md', 'One.\n\n---\n\nTwo.', { separator: '---' })).toEqual([
    'One.',
    'Two.',
  ]);
});

test.each([
  ['pdf', getPdf([]), /no extractable text/],
  ['txt', ' \n', /no extractable text/],
  ['pdf', 'words', /not a readable \.pdf/],
  ['docx', 'words', /not a readable \.docx/],
  ['xlsx', 'words', /not a readable \.xlsx/],
  ['doc', 'words', /Save the file as \.docx/],
  ['png', Buffer.from('89504e470d0a1a0a0000000d4948445200000001', 'hex'), /not text/],
  ['csv', 'a,b\n"1,2\n3,4', /Row 2 opens a quote/],
  ['html', `${'<span>'.repeat(20_000)}x`, /nested too deeply/],
])('a bad .%s file is refused with its reason (%#)', async (type, file, reason) => {
  await expect(read(type, file)).rejects.toThrow(reason);
});
