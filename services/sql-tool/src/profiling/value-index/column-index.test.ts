import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ColumnIndex, maxIndexedValues } from './column-index.ts';
import { parseQuestion } from './parse-question.ts';
import { selectMatches } from './select-matches.ts';
import { isOneEditApart } from './tokenize.ts';

const seed = 20270108;

function findValues(index, question) {
  const matches = selectMatches(parseQuestion(question, new Set(['shipment'])), [{ index }]);
  return matches.map(({ value }) => value);
}

const index = await ColumnIndex.build([
  ...['Mötley Crüe ', 'AC/DC', "Guns N' Roses", 'John Smith', 'Joan Baez', 'Led Zeppelin'],
  ...['Straße Nord', 'Acme', 'Acne Studios', 'Macmenamin Pubs', 'C++', 'C#', 'Shipment Tracker'],
  ...['SKU-1001', 'ABCDE-77', 'Store 12', 'A-12-3', 'Model 1.5', 'IN', 'DE', '2024', 'The Who'],
  ...['北京华信科技有限公司', '上海远洋物流有限公司', '张三', 'ann@example.com'],
]);

test.each([
  ['albums by motley crue', ['Mötley Crüe ']],
  ['ACDC tracks', ['AC/DC']],
  ['sales of guns and roses', ["Guns N' Roses"]],
  ['orders of Jon Smiht', ['John Smith']],
  ['orders of smith john', ['John Smith']],
  ['albums of zeppelin', ['Led Zeppelin']],
  ['sales in STRASSE NORD', ['Straße Nord']],
  ['orders from acme', ['Acme']],
  ['courses on C++', ['C++']],
  ['stock of sku 1001', ['SKU-1001']],
  ['stock of ＳＫＵ－１００１', ['SKU-1001']],
  ['customers in DE', ['DE']],
  ['albums by The Who', ['The Who']],
  ['华信科技的销售额', ['北京华信科技有限公司']],
  ['查询远洋物流有限公司的订单', ['上海远洋物流有限公司']],
  ['张三的订单', ['张三']],
  ['stock of SKU-1002 or ABCDF-77', []],
  ['sales of Store 13, A-1-23 and Model 15', []],
  ['who had the most shipments in 2024', []],
  ['orders of ann@example.com', []],
  ['', []],
])('"%s" matches %j', (question, expected) => {
  expect(findValues(index, question)).toEqual(expected);
});

const word = fc.stringMatching(/^[b-df-hj-np-tvwxz][a-z]{3,7}[qxz]$/);
const edit = fc.record({
  kind: fc.constantFrom('insert', 'delete', 'replace', 'swap'),
  position: fc.nat(),
  letter: fc.constantFrom(...'aeqz'),
});

function applyEdit(text, { kind, position, letter }) {
  const offset = position % text.length;
  const [head, current, tail] = [text.slice(0, offset), text[offset], text.slice(offset + 1)];
  if (kind === 'swap') return head + tail.slice(0, 1) + current + tail.slice(1);
  return head + { insert: letter + current, delete: '', replace: letter }[kind] + tail;
}

test('a name is found despite case, accents, padding and one typo', async () => {
  const names = fc.uniqueArray(fc.array(word, { minLength: 1, maxLength: 3 }), {
    minLength: 20,
    maxLength: 40,
    selector: String,
  });
  const property = fc.asyncProperty(names, edit, fc.nat(), async (all, typo, position) => {
    const values = all.map((words) => ` ${words.join('-').toUpperCase().replace('E', 'É')} `);
    const words = all[0];
    const wordIndex = position % words.length;
    const typed = words.with(wordIndex, applyEdit(words[wordIndex], typo)).join(' ');
    const built = await ColumnIndex.build(values);
    expect(findValues(built, `total for ${words.join(' ')} today`)).toContain(values[0]);
    expect(findValues(built, `total for ${typed} today`)).toContain(values[0]);
  });
  await fc.assert(property, { seed, numRuns: 200 });
});

test('a code never matches one with another number', async () => {
  const numbers = fc.uniqueArray(fc.integer({ min: 100, max: 999 }), { minLength: 5 });
  const property = fc.asyncProperty(word, numbers, async (prefix, [absent, ...stored]) => {
    const built = await ColumnIndex.build(stored.map((number) => `${prefix}-${number}`));
    expect(findValues(built, `stock of ${prefix}-${absent}`)).toEqual([]);
    expect(findValues(built, `stock of ${prefix} ${stored[0]}`)).toEqual([
      `${prefix}-${stored[0]}`,
    ]);
  });
  await fc.assert(property, { seed });
});

test('any text can be indexed and searched, and only stored values are returned', async () => {
  const text = fc.string({ unit: 'grapheme' });
  const property = fc.asyncProperty(fc.array(text), text, async (values, suffix) => {
    const found = findValues(await ColumnIndex.build(values), `${values[0]} ${suffix}`);
    expect(values).toEqual(expect.arrayContaining(found));
  });
  await fc.assert(property, { seed });
});

test('isOneEditApart agrees with an enumeration of all edits', async () => {
  const text = fc.stringMatching(/^[ab]{1,4}$/);
  const property = fc.asyncProperty(text, text, async (a, b) => {
    const listEdits = (from) =>
      ['delete', 'replace', 'swap'].flatMap((kind) =>
        [...from].flatMap((_, position) =>
          [...'ab'].map((letter) => applyEdit(from, { kind, position, letter })),
        ),
      );
    const expected = a !== b && (listEdits(a).includes(b) || listEdits(b).includes(a));
    expect(isOneEditApart(a, b)).toBe(expected);
  });
  await fc.assert(property, { seed, numRuns: 500 });
});

test('a column holds at most 100,000 values, in bounded memory', async () => {
  const values = Array.from({ length: maxIndexedValues + 1 }, (_, id) => `Customer ${id}`);
  const built = await ColumnIndex.build(values);
  expect(findValues(built, 'orders of customer 99999')).toEqual(['Customer 99999']);
  expect(findValues(built, 'orders of customer 100000')).toEqual([]);
  expect(built.byteLength).toBeLessThan(6_000_000);
});
