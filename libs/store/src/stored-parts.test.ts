import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeParts, encodeParts } from './stored-parts.ts';

test('parts decode to what was encoded, whether or not the answer holds their text', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '华', '😀'), maxLength: 6 });
  const property = fc.asyncProperty(fc.array(fc.tuple(text, fc.boolean())), async (blocks) => {
    const parts = blocks.map(([text], index) => ({ type: 'text', stepId: `s${index}`, text }));
    const answer = blocks.flatMap(([text, isIncluded]) => (isIncluded ? text : [])).join('\n\n');
    expect(decodeParts(encodeParts(parts, answer), answer)).toEqual(parts);
  });
  await fc.assert(property, { seed: 1 });
});
