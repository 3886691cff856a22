import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeChanges, maxValueLength } from './audit-changes.ts';

const describeChange = (before, after) =>
  describeChanges(['field'], { field: before }, { field: after }).field;

test('a change at the end of a long value is recorded', () => {
  const tables = Array.from({ length: 20_000 }, (_, index) => `table_${index}`);
  expect(describeChange([...tables, 'pay'], [...tables, 'tax'])).toEqual({
    old: ['pay'],
    new: ['tax'],
    partial: true,
  });
  expect(describeChange({ tables, limit: 1 }, { tables, limit: 2 })).toMatchObject({
    old: { limit: 1 },
    new: { limit: 2 },
  });
  const prompt = 'x'.repeat(100_000);
  expect(describeChange(`${prompt} paid`, `${prompt} open`).new).toMatch(/^…x{1,200} open$/);
});

test('credentials in free-form values are redacted', () => {
  const body = {
    max_tokens: 5,
    key: 'orders.id',
    auth: { apiKey: 'k' },
    url: 'https://a:b@host/v1?v=2&key=k',
  };
  expect(describeChange(null, body).new).toEqual({
    max_tokens: 5,
    key: 'orders.id',
    auth: { apiKey: '[redacted]' },
    url: 'https://[redacted]@host/v1?v=2&key=[redacted]',
  });
});

test('any value is bounded', async () => {
  const largeValue = fc
    .tuple(fc.jsonValue({ maxDepth: 2 }), fc.nat(600))
    .map(([item, count]) => Array(count).fill(item));
  await fc.assert(
    fc.property(largeValue, largeValue, (before, after) => {
      const change = describeChange(before, after);
      for (const value of [change.old, change.new]) {
        const text = typeof value === 'string' ? value : JSON.stringify(value);
        expect(text.length).toBeLessThanOrEqual(maxValueLength + 1);
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});
