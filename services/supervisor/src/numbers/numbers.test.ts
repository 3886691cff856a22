import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { indexEvidence } from './evidence.ts';
import { withVerifiedNumbers } from './number-gate.ts';
import { markUnverified, verifyProse } from './verify-prose.ts';

const createResult = (rows, rest = {}) => ({
  id: 'r',
  columns: [
    { name: 'region', type: 'text' },
    { name: 'amount', type: 'decimal', additive: true },
  ],
  rows,
  rowCount: rows.length,
  truncated: false,
  sql: '',
  filters: [],
  queriedAt: '2026-09-15T00:00:00Z',
  ...rest,
});
const rows = [
  ['East', '41250.10'],
  ['华南', '26410.23'],
  ['West', '12512.00'],
];
const evidence = indexEvidence([createResult(rows)], ['Who passed 15,000?']);
const listUnverified = (text, given = evidence) =>
  verifyProse(text, given).flatMap((it) => (it.status === 'unverified' ? it.text : []));
const options = { seed: 1, numRuns: 200 };

test.each([
  ['Total is $80,172.33, or about 80,000.', []],
  ['Total is $912,400.', ['912,400']],
  ['Total is 80,000.', ['80,000']],
  ['East has 41.3k, 51.5% of the total and 3.3 times West.', []],
  ['华南为2.64万元，比 West 多 13,898.23 元。', []],
  ['华南为４１２５０元。', ['４１２５０']],
  ['East sold 12,512 and West 41,250.', ['12,512', '41,250']],
  ['East sold a total of 80,172.33.', ['80,172.33']],
  ['East has 15.6% of the total.', ['15.6%']],
  ['East and West sold 12,512 and 41,250 respectively.', ['12,512', '41,250']],
  ['It was 12,512 for West and 41,250 for East, which passed 15,000.', []],
  ['West is 69.7% below East, not 229.7% below.', ['229.7%']],
  ['West is at -12,512.', ['-12,512']],
  ['East hat 41.250,10 €.', []],
])('%s leaves %j unverified', (text, expected) => {
  expect(listUnverified(text)).toEqual(expected);
});

test.each([
  'On 2026-08-14 at 09:30, and from Aug 1 to August 15, 2026, in Q3 2026.',
  '2026年8月14日，第 3 季度，前 5 名【2】。',
  '1. The 2nd of the top 10 is order #1042, SKU-77 [1, 2].',
  'See https://example.com/a/123 and `LIMIT 50`.\n```sql\nSELECT 17\n```',
])('%s has no quantity', (text) => {
  expect(verifyProse(text, evidence)).toEqual([]);
});

test('the sum of a truncated or limited result is no total', () => {
  for (const flag of ['truncated', 'partial']) {
    const cut = indexEvidence([createResult(rows, { [flag]: true })], []);
    expect(listUnverified('The total is 80,172.33. East has 51.5%.', cut)).toHaveLength(2);
  }
});

test('digits past the precision of a double are compared exactly', () => {
  const large = indexEvidence([createResult([['East', '2033735037361704962']])], []);
  expect(listUnverified('2033735037361704962 or 2033735037361704963', large)).toEqual([
    '2033735037361704963',
  ]);
});

test("a cell is verified beside its row's label and nowhere else, at any precision", async () => {
  const amounts = fc.uniqueArray(fc.integer({ min: 11, max: 9999 }), {
    minLength: 3,
    maxLength: 3,
  });
  const formats = fc.constantFrom(
    (value) => value.toFixed(2),
    (value) => `$${Math.round(value).toLocaleString('en-US')}`,
    (value) => `${(value / 1e3).toFixed(1)}k`,
    (value) => `${(value / 1e4).toFixed(2)}万`,
  );
  const templates = fc.constantFrom(
    'L sold N.',
    'It was N for L.',
    'L的销售额为N元。',
    '| L | N |',
  );
  await fc.assert(
    fc.property(amounts, formats, templates, fc.nat(2), (thousands, format, template, row) => {
      const values = thousands.map((count) => count * 1000 + 123.37);
      const given = indexEvidence(
        [createResult(rows.map(([label], index) => [label, values[index]]))],
        [],
      );
      for (const [index, value] of values.entries()) {
        const text = template.replace('N', () => format(value)).replace('L', rows[row][0]);
        const cell = { type: 'cell', cells: [{ resultId: 'r', row, column: 1 }] };
        expect(verifyProse(text, given).map(({ source }) => source)).toEqual([
          index === row ? cell : undefined,
        ]);
      }
    }),
    options,
  );
});

const fragments = [
  'East ',
  'West',
  '41,250',
  '12,512.00',
  '777',
  '%',
  '-',
  '$',
  '. ',
  '.',
  '。',
  '\n',
  ' ',
  'Aug',
  '[',
  ']',
  '1',
  '```',
  '万',
  '元',
];
const prose = fc
  .array(fc.constantFrom(...fragments), { maxLength: 25 })
  .map((it) => it.join('').trimStart());

function streamThroughGate(deltas) {
  const output = { text: '', hasEnded: false };
  const sink = {
    write: (delta) => (output.text += delta),
    reset() {},
    end: () => (output.hasEnded = true),
  };
  const gate = withVerifiedNumbers(sink, evidence);
  for (const delta of deltas) gate.write(delta);
  return { output, gate };
}

test('however text is split, the gate passes it whole or stops before the first unverified number', async () => {
  await fc.assert(
    fc.property(prose, fc.integer({ min: 1, max: 9 }), (text, size) => {
      const { output, gate } = streamThroughGate(
        text.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [],
      );
      gate.end();
      const first = verifyProse(text, evidence).find(({ status }) => status === 'unverified');
      expect(output.hasEnded).toBe(!first);
      if (first) expect(text.slice(0, first.offset).startsWith(output.text)).toBe(true);
      else expect(output.text).toBe(text);
    }),
    { ...options, numRuns: 1000 },
  );
});

test('text without numbers is not held', () => {
  expect(streamThroughGate(['East [1] le']).output.text).toBe('East [1] le');
  expect(streamThroughGate(['East sold $', '41,250']).output.text).toBe('East sold ');
});

test('marking adds only marks, and each offset still points at its number', async () => {
  await fc.assert(
    fc.property(prose, (text) => {
      const marked = markUnverified(text, verifyProse(text, evidence), 'en');
      const pieces = marked.text.split(' (unverified)');
      expect(pieces.join('')).toBe(text);
      expect(pieces).toHaveLength(listUnverified(text).length + 1);
      for (const number of marked.numbers)
        expect(marked.text.startsWith(number.text, number.offset)).toBe(true);
    }),
    options,
  );
});
