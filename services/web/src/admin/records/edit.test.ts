import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { editBody, realChanges } from './edit.ts';
import { getPlace, readYaml, writeYaml } from './yaml-text.ts';

test('an edit names only what changed, and clears only what was emptied', () => {
  const stored = { name: 'a', remark: 'old', icon: null, roles: ['x'], tables: ['t'] };
  const typed = { name: 'b', remark: '', icon: '', roles: ['x'], tables: [], password: '' };
  expect(editBody('7', realChanges(stored, typed))).toEqual({
    id: '7',
    name: 'b',
    remark: '',
    tables: [],
    clear: ['remark'],
  });
  expect(editBody('7', realChanges(stored, { password: null })).clear).toEqual(['password']);
});

test('any JSON value comes back from the editor as it went in', async () => {
  await fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'grapheme' }), (given) => {
      const value = JSON.parse(JSON.stringify({ given }));
      expect(readYaml(writeYaml(value))).toEqual(value);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  '007',
  '1.10',
  '1e3',
  '0x1F',
  '0o17',
  '+86',
  '-0',
  '.5',
  '.inf',
  '12345678901234567891',
])('the code %s is read as typed, and survives a round trip', (code) => {
  const expected = { one: code, list: [code, 7, 1.5], [code]: true };
  expect(readYaml(`one: ${code}\nlist: [${code}, 7, 1.5]\n${code}: true`)).toEqual(expected);
  expect(readYaml(writeYaml(expected))).toEqual(expected);
});

test('any numeric literal keeps its text', async () => {
  await fc.assert(
    fc.property(fc.stringMatching(/^[-+]?\d{1,22}(\.\d{0,5})?(e[-+]?\d{1,3})?$/), (literal) => {
      expect(String(readYaml(literal))).toBe(literal);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('model parameters are quantities, but a code or a long id among them keeps its text', () => {
  const text = '[0.70, 1.0, .5, 1e3, 007, 12345678901234567891]';
  const expected = [0.7, 1, 0.5, 1000, '007', '12345678901234567891'];
  expect(readYaml(text, { hasQuantities: true })).toEqual(expected);
  expect(readYaml('!!float 1.50')).toBe(1.5);
});

test('a syntax error names its line', () => {
  expect(() => readYaml('a: 1\na: 2')).toThrow(/line 2/);
});

test('a missing field is placed at the step that lacks it', () => {
  const text = 'steps:\n  - id: a\n  - id: b\n';
  expect(text.slice(...getPlace(text, ['steps', 1, 'kind'])).trim()).toBe('id: b');
});
