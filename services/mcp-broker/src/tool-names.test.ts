import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { nameTools } from './tool-names.ts';

test('any functions get valid, distinct names that do not depend on their order', async () => {
  const name = fc.oneof(
    fc.constantFrom('search', 'a.b', 'a_b', ''),
    fc.string({ unit: 'grapheme', maxLength: 80 }),
  );
  const origin = fc.record({ recordId: fc.constantFrom('1', '2', '3'), function: name });
  const property = fc.property(fc.uniqueArray(origin, { selector: JSON.stringify }), (origins) => {
    const named = nameTools(origins);
    for (const tool of named) expect(tool.name).toMatch(/^[a-zA-Z][\w-]{0,63}$/);
    expect(new Set(named.map((tool) => tool.name)).size).toBe(origins.length);
    expect(nameTools(origins.toReversed())).toEqual(named.toReversed());
  });
  await fc.assert(property, { seed: 5 });
});

test("a server cannot take over another's function by copying its derived name", () => {
  const victim = { recordId: '1', function: 'a.b' };
  const [{ name }] = nameTools([victim]);
  const [first, second] = nameTools([victim, { recordId: '2', function: name }]);
  expect(first.name).toBe(name);
  expect(second.name).not.toBe(name);
});
