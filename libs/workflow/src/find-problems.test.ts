import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findProblems } from './find-problems.ts';

const inputs = {
  region: { type: 'text', options: ['East', 'West'] },
  least: { type: 'number' },
  rush: { type: 'boolean' },
};
const query = (id, more = {}) => ({ id, kind: 'sql', sql: 'SELECT 1', ...more });
const answerStep = (id, text, more = {}) => ({ id, kind: 'answer', text, ...more });
const fork = (when, next = 'end') => ({ id: 'fork', kind: 'branch', cases: [{ when, next }] });
const report = (more) => ({ id: 'r', kind: 'report', report: 'sales', ...more });
const getLines = (steps, has) =>
  findProblems({ inputs, steps }, has).map(
    ({ step, path, message }) => `${step} at ${path.slice(2).join('.')}: ${message}`,
  );

test.each([
  [[query('a'), query('b', { next: 'a' })], /^b at next: .*cycle: a → b → a/],
  [[query('a', { onFailure: 'a' })], /^a at onFailure: .*cycle/],
  [[query('a', { next: 'b' })], /^a at next: There is no step "b"/],
  [[query('a'), query('a')], /^a at id: Another step/],
  [[query('inputs')], /reserved/],
  [[answerStep('a', 'one'), answerStep('b', 'two')], /^b at id: No step leads here/],
  [[query('a', { sqll: 'x' })], /^a at : Unrecognized key: "sqll"/],
  [[answerStep('a', '{{inputs.city}}')], /no inputs.city. "inputs" has: region, least, rush/],
  [[answerStep('a', '{{inputs.constructor}}')], /no inputs.constructor/],
  [[answerStep('a', '{{inputs.least + 1}}')], /no expression/],
  [[answerStep('a', { '{ question }': null })], /In YAML, quote/],
  [[{ id: 't', kind: 'tool', tool: 'x', arguments: { q: { '{ question }': null } } }], /In YAML/],
  [[fork({ '{{inputs.rush}}': true })], /without braces/],
  [[query('a'), answerStep('b', '{{a.first}}')], /first\.NAME/],
  [[query('a'), answerStep('b', 'See {{a.table}}')], /type table/],
  [[query('a'), answerStep('b', '{{a.error}}')], /certainly failed/],
  [[query('a', { onFailure: 'b' }), answerStep('b', '{{a.rowCount}}')], /"a" may have no result/],
  [
    [fork({ 'inputs.rush': true }, 'b'), query('a'), answerStep('b', '{{a.rowCount}}')],
    /^b at text.*skip/,
  ],
  [[fork({ 'inputs.least': 'many' })], /Compare it with a number/],
  [[fork({ 'inputs.region': 'east' })], /one of East, West/],
  [[fork({ 'inputs.region': { gt: 'East' } })], /cannot order/],
  [[fork({ 'inputs.least': { gt: '{{inputs.rush}}' } })], /type boolean, but this takes number/],
  [[query('a', { sql: "SELECT 1 WHERE x LIKE '%{{inputs.region}}%'" })], /stands in quotes/],
  [[report({ top: '{{inputs.region}}' })], /^r at top: .*takes number/],
  [[report({ report: undefined })], /Name a report/],
  [[query('a'), report({ report: undefined, from: 'a' })], /no read step/],
  [[query('a'), { id: 'c', kind: 'chart', of: 'a' }], /Give the type and the columns/],
  [[fork({ question: 'x' }), { id: 'c', kind: 'chart', of: 'fork' }], /no rows to draw/],
])('names the step and the place of fault %#', (steps, expected) => {
  expect(getLines(steps)).toEqual([expect.stringMatching(expected)]);
});

test("checks the steps against the agent's resources", () => {
  const sales = { metrics: { amount: {} }, dimensions: { region: {} } };
  const has = { reports: new Map([['sales', sales]]) };
  const steps = [
    report({ metrics: ['profit', '{{inputs.region}}'], dimensions: ['region'] }),
    report({ id: 'other', report: 'stock' }),
    query('a'),
    { id: 'e', kind: 'extract', fields: {} },
  ];
  expect(getLines(steps, has)).toEqual([
    'r at metrics.0: There is no "profit". Use one of: amount.',
    'other at report: There is no "stock". Use one of: sales.',
    expect.stringMatching(/^a at kind: .*no data source/),
    expect.stringMatching(/^e at kind: .*no model/),
  ]);
});

describe('for any graph', () => {
  const seeded = { seed: 6, numRuns: 600 };
  const ids = ['s0', 's1', 's2', 's3', 's4', 's5'];
  const node = (at) => {
    const later = fc.constantFrom(...ids.slice(at + 1), 'end');
    const to = fc.oneof({ arbitrary: later, weight: 12 }, fc.constantFrom(...ids));
    return fc.record({
      next: fc.oneof({ arbitrary: fc.constant(ids[at + 1] ?? 'end'), weight: 3 }, to),
      onFailure: fc.option(to, { nil: undefined, freq: 2 }),
      uses: fc.option(fc.constantFrom(...ids.slice(0, at + 1)), { nil: undefined, freq: 2 }),
    });
  };

  /** Enumerates every execution path, as an oracle independent of the checker. */
  function enumerateRuns(nodes) {
    const found = { cycle: false, reached: new Set(), lacking: new Set() };
    const go = (id, visitedIds, succeeded) => {
      if (visitedIds.includes(id)) found.cycle = true;
      if (id === 'end' || visitedIds.includes(id)) return;
      const { next, onFailure, uses } = nodes[ids.indexOf(id)];
      found.reached.add(id);
      if (uses && !succeeded.includes(uses)) found.lacking.add(id);
      go(next, [...visitedIds, id], [...succeeded, id]);
      if (onFailure) go(onFailure, [...visitedIds, id], succeeded);
    };
    go('s0', [], []);
    return found;
  }

  test('rejects exactly the steps that would fail in some run', async () => {
    const seen = new Set();
    await fc.assert(
      fc.property(fc.tuple(...ids.map((_, at) => node(at))), (nodes) => {
        const steps = nodes.map(({ uses, ...links }, at) =>
          query(ids[at], { ...links, ...(uses && { sql: `SELECT {{${uses}.rowCount}}` }) }),
        );
        const problems = findProblems({ steps });
        const { cycle, reached, lacking } = enumerateRuns(nodes);
        seen.add(cycle ? 'cycle' : problems.length > 0 ? 'refused' : 'valid');
        expect(problems.some(({ message }) => message.includes('cycle'))).toBe(cycle);
        if (cycle) return;
        const faulty = ids.filter((id) => !reached.has(id) || lacking.has(id));
        expect(problems.map(({ step }) => step)).toEqual(faulty);
      }),
      seeded,
    );
    expect([...seen].sort()).toEqual(['cycle', 'refused', 'valid']);
  });

  test('returns problems for invalid input and never throws', async () => {
    const steps = fc.array(fc.jsonValue(), { maxLength: 3 });
    await fc.assert(
      fc.property(fc.oneof(fc.jsonValue(), fc.record({ steps })), (written) => {
        expect(findProblems(written)).not.toEqual([]);
      }),
      { ...seeded, numRuns: 200 },
    );
  });
});

test('refuses what is too long or too deep', () => {
  const many = Array.from({ length: 101 }, (_, at) => query(`s${at}`));
  const deep = JSON.parse(`${'{"a":'.repeat(20_000)}1${'}'.repeat(20_000)}`);
  expect(getLines(many.slice(1))).toEqual([]);
  expect(getLines(many)).toEqual([expect.stringContaining('up to 100 steps')]);
  expect(getLines([{ id: 't', kind: 'tool', tool: 'x', arguments: deep }])).toEqual([
    expect.stringContaining('too deeply'),
  ]);
});
