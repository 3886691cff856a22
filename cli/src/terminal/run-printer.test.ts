import * as fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { shorten } from './columns.ts';
import { printableJson } from './printable.ts';
import { RunPrinter } from './run-printer.ts';

const columns = [
  { name: '地区', type: 'text' },
  { name: 'amount', type: 'decimal', unit: 'CNY' },
];
const spec = { type: 'bar', x: '地区', y: ['amount'] };

async function print(rows, extra = {}, title = undefined) {
  let text = '';
  const printer = new RunPrinter({ columns: 30, write: (part) => (text += part) }, undefined);
  const result = { id: 'r', columns, rows, rowCount: rows.length, sql: 'SELECT 1', ...extra };
  await printer.print({ type: 'table', result });
  await printer.print({ type: 'chart', resultId: 'r', spec: { ...spec, title } });
  return text;
}

test('wide characters line up, and negative, zero and NULL stay distinct', async () => {
  const rows = [
    ['华东😀', '30.00'],
    ['West', '-10.00'],
    ['北', '0.00'],
    ['none', null],
  ];
  expect(await print(rows)).toBe(`地区    amount (CNY)
──────  ────────────
华东😀         30.00
West          -10.00
北              0.00
none            NULL

SELECT 1

amount (CNY)
华东😀   30.00    │█████████▊
West    -10.00 ███│
北        0.00    │
none      NULL    │
`);
});

test('a cut result and a cut chart say so, and long numbers keep their digits', async () => {
  const digits = '2033735037361704962'.repeat(4);
  const text = await print(Array(60).fill(['a', digits]), { truncated: true });
  expect(text).toContain(digits);
  expect(text).toContain('Truncated: the query has more than these 60 rows.');
  expect(text).toContain('The first 50 of 60 rows.');
});

const hostile = fc.string({
  unit: fc.constantFrom(
    '\u001b',
    '[2J',
    '\u009b',
    '\r',
    '\u0007',
    '\u007f',
    '\u202e',
    '华',
    '👨‍👩‍👧',
    'a',
  ),
});

test('no control character from data reaches the terminal', async () => {
  const property = fc.property(hostile, async (text) => {
    const printed = await print([[text, '1']], { sql: text, reading: text }, text);
    expect(printed + printableJson({ text })).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
    expect(JSON.parse(printableJson({ text }))).toEqual({ text });
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('a text is shortened only when it is too wide, and then fits', async () => {
  const words = fc.string({ unit: fc.constantFrom('华', '👨‍👩‍👧', 'a', 'e\u0301') });
  const property = fc.property(words, fc.integer({ min: 2, max: 12 }), (text, width) => {
    expect(stringWidth(shorten(text, width))).toBeLessThanOrEqual(width);
    expect(shorten(text, width) === text).toBe(stringWidth(text) <= width);
  });
  await fc.assert(property, { seed: 1 });
});

test('warnings and annotations precede the table', async () => {
  const checks = [{ code: 'a', status: 'warning', message: 'Summed 2 times a row.' }];
  const annotations = [{ code: 'b', message: '2 rows tie.' }];
  expect(await print([['a', '1']], { checks, annotations })).toMatch(
    /^Warning: Summed 2 times a row\.\nNote: 2 rows tie\.\n\n地区/,
  );
});
