import { chartSpecSchema } from '@tallybus/contracts/chart';
import { reportRequestSchema } from '@tallybus/contracts/report-request';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { decodeArguments, parseArguments } from './tool-arguments.ts';

const schema = z.object({
  sql: z.string().optional(),
  chart: chartSpecSchema.optional(),
  final: z.boolean().optional(),
});
const chart = { type: 'bar', x: '2026', y: ['amount'], top: 5, stacked: false };
const expected = { sql: 'SELECT 1', chart, final: false };
const json = JSON.stringify;

test.each([
  json(json(expected)),
  `\`\`\`json\n${json(expected)}\n\`\`\``,
  json([expected]),
  json({ name: 'EchartsAgent', arguments: json(expected) }),
  json({ EchartsAgent: expected }),
  json({ parameters: { sql: 'SELECT 1', chart }, final: 'False' }),
  json({ ...expected, sql: '```sql\nSELECT 1\n```', chart: { chart } }),
  json({ ...expected, sql: '"SELECT 1"', final: { type: 'boolean', value: false } }),
  json({ ...expected, chart: { ...chart, type: 'Bar', x: 2026, y: "['amount']" } }),
  json({ ...expected, chart: { ...chart, y: 'amount', top: '5', stacked: 'false' } }),
])('reads the arguments in %s', (text) => {
  expect(parseArguments(schema, text)).toEqual(expected);
});

test('reads any nesting of JSON strings and one-element arrays', async () => {
  const wrappers = fc.array(
    fc.constantFrom(json, (value) => [value]),
    { maxLength: 3 },
  );
  const wrap = (value, layers) => layers.reduce((inner, layer) => layer(inner), value);
  await fc.assert(
    fc.asyncProperty(wrappers, wrappers, wrappers, wrappers, async (a, b, c, d) => {
      // A list of strings is valid whatever they hold, so the JSON layers of `y` go outermost.
      const listLayers = a.toSorted((one, other) => Number(one === json) - Number(other === json));
      const wrapped = wrap({ ...chart, y: wrap(chart.y, listLayers), top: wrap(5, b) }, c);
      const text = json({ ...expected, chart: wrapped, final: wrap(false, d) });
      expect(parseArguments(schema, text)).toEqual(expected);
    }),
    { seed: 1 },
  );
});

test('reads a report request, and keeps filter values as they are written', () => {
  const period = { from: '2026-08-01' };
  const filters = { code: ['007', '12', 'true'] };
  const text = json({
    reportId: 7,
    metrics: 'sales',
    period: json(period),
    filters: json(filters),
  });
  expect(parseArguments(reportRequestSchema, text)).toEqual(
    reportRequestSchema.parse({ reportId: '7', metrics: ['sales'], period, filters }),
  );
});

test.each([
  [schema, { final: 'maybe' }],
  [schema, { sql: ['SELECT 1', 'SELECT 2'] }],
  [reportRequestSchema, { arguments: { top: 3 }, filter: { region: 'East' } }],
  [reportRequestSchema, { arguments: { top: 3 }, top: 4 }],
])('rejects arguments that have no single reading: %#', (argumentSchema, value) => {
  expect(() => parseArguments(argumentSchema, json(value))).toThrow('Bad arguments');
});

test('leaves valid values, and numbers that parsing would round, unchanged', () => {
  const properties = { body: { type: 'string' }, id: { type: 'integer' }, note: {} };
  const value = { body: '{"a":1}', id: '9007199254740993', note: null };
  expect(decodeArguments(json(value), { type: 'object', properties })).toEqual(value);
});
