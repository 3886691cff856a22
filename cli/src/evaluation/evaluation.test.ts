import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { getDifference } from './compare-rows.ts';
import { parseQuestions } from './questions.ts';

describe('a file of questions', () => {
  test('reads the same as lines, with any line ends and blank lines, or as an array', async () => {
    const word = fc.string({ unit: 'grapheme' }).map((text) => `a${text}z`);
    const questions = fc.array(fc.record({ id: word, question: word, sql: word }), {
      minLength: 1,
    });
    const ends = fc.constantFrom('\n', '\r\n', '\r', '\n \n');
    await fc.assert(
      fc.property(questions, ends, (list, end) => {
        expect(parseQuestions(list.map((one) => JSON.stringify(one) + end).join(''))).toEqual(list);
        expect(parseQuestions(JSON.stringify(list, null, 2))).toEqual(list);
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  test.each([
    ['{"question": "a", "sql": "b"}\n\n{"question": "a"}', /Line 3: sql/],
    ['question,sql', /Line 1 is not JSON/],
    ['\n', /empty/],
  ])('%j is refused with its cause', (text, message) => {
    expect(() => parseQuestions(text)).toThrow(message);
  });
});

describe('rows', () => {
  const strict = { ordered: false, strict: true };
  const lenient = { ordered: false, strict: false };
  const table = (types: string, ...rows) => ({
    columns: types.split(' ').map((type) => ({ name: '', type })),
    rows,
  });

  test.each([
    [table('decimal', ['1200.50']), table('float', [1200.5])],
    [table('decimal', ['1200.00']), table('integer', [1200])],
    [table('float', [0.1 + 0.2]), table('decimal', ['0.30'])],
    [table('text integer', ['a', 1], ['b', 2]), table('integer text', ['2', 'b'], ['1', 'a'])],
  ])('%j are right for %j', (answer, gold) => {
    expect(getDifference(answer, gold, strict)).toBeUndefined();
    expect(getDifference(answer, gold, lenient)).toBeUndefined();
  });

  test.each([
    [table('integer', ['2033735037361704962']), table('integer', ['2033735037361704963'])],
    [table('integer', ['1200']), table('integer', ['12'])],
    [table('text', ['1.10']), table('text', ['1.1'])],
    [table('text', [null]), table('text', ['null'])],
    [table('text', ['']), table('text')],
    [table('text', ['a'], ['a']), table('text', ['a'])],
    [table('text', ['a']), table('text text', ['a', 'a'])],
    [table('decimal', ['0.2223']), table('float', [2 / 9])],
    [table('decimal', ['0.22']), table('float', [2 / 9])],
    [table('decimal', ['123456']), table('decimal', ['123457'])],
    [table('decimal', ['123456.2']), table('integer', ['123457'])],
    [table('date', ['2026-08-01']), table('datetime', ['2026-08-01 00:00:01'])],
    [table('text text', ['a', 'x'], ['a', 'y']), table('text', ['a'])],
    [table('text integer', ['a', 1], ['b', 2]), table('text integer', ['a', 2], ['b', 1])],
  ])('%j are wrong for %j', (answer, gold) => {
    expect(getDifference(answer, gold, strict)).toMatch(/the gold SQL gives/);
    expect(getDifference(answer, gold, lenient)).toMatch(/the gold SQL gives/);
  });

  test.each([
    [table('integer text', [1, 'a'], [2, 'b']), table('text', ['b'], ['a'])],
    [table('decimal', ['0.2222']), table('float', [2 / 9])],
    [table('decimal', ['1.2345']), table('float', [1.23449])],
    [table('decimal', ['5.00']), table('float', [4.99999])],
    [
      table('text decimal', ['a', '0.3333'], ['b', '0.3333']),
      table('float text', [0.33334, 'b'], [1 / 3, 'a']),
    ],
    [
      table('text decimal', ['a', '12345.7'], ['b', '12345.1']),
      table('text float', ['a', 12345.67], ['b', 12345.12]),
    ],
    [table('date', ['2026-08-01']), table('datetime', ['2026-08-01 00:00:00.000'])],
  ])('%j are right for %j unless strict', (answer, gold) => {
    expect(getDifference(answer, gold, lenient)).toBeUndefined();
    expect(getDifference(answer, gold, strict)).toMatch(/the gold SQL gives/);
  });
});
