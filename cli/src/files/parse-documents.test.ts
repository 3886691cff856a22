import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDocuments } from './parse-documents.ts';
import { writeDocuments } from './write-documents.ts';

const parse = (text) =>
  parseDocuments(text, 'a.yaml', { SET: '12' }).map(({ document }) => document);

test('numbers keep their digits, and words that older YAML takes for booleans stay words', () => {
  expect(parse('a: [007, 2033735037361704962, 1.10, 12, 0.5, NO, 2026-08-01, !env SET]')).toEqual([
    { a: ['007', '2033735037361704962', '1.10', 12, 0.5, 'NO', '2026-08-01', '12'] },
  ]);
});

test('empty documents and comments are skipped', () => {
  expect(parse('# Sources\n---\na: 1\n---\n\n---\n')).toEqual([{ a: 1 }]);
});

const doubling = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);

test.each([
  ['a: 1\nb: !env UNSET', 'a.yaml:2: The environment variable UNSET is not set'],
  ['a: 1\n---\nb: 1\nb: 2', 'a.yaml:4: Map keys must be unique'],
  ['a:\n\tb: 1', 'a.yaml:2: Tabs'],
  ['a:\u00A01\nb: 2', 'no-break or wide space'],
  ['a: !secret x', 'a.yaml:1: Unresolved tag'],
  ['a: 1\n---\n- kind: agent', 'a.yaml:3: A document is a map'],
  ['a: &a [*a]', 'a.yaml:1: '],
  [`a: &a0 x\n${doubling.join('\n')}`, 'a.yaml:1: Excessive alias count'],
  [`a: ${'['.repeat(20_000)}`, 'a.yaml:1: '],
])('bad input %# is refused at its line', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('whatever is exported reads back the same', async () => {
  const text = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.string({ unit: fc.constantFrom(...' \n\r\t-#:"<1.0e', '---', '!env ') }),
  );
  const value = fc.oneof(text, fc.integer(), fc.array(text), fc.dictionary(text, text));
  await fc.assert(
    fc.property(fc.array(fc.record({ name: text, value }), { maxLength: 3 }), (documents) => {
      expect(parse(writeDocuments(documents))).toEqual(documents);
    }),
    { seed: 6, numRuns: 300 },
  );
});
