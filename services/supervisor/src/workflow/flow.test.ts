import { expect, test } from 'vitest';
import { done, Flow } from './flow.ts';
import { branchStep } from './steps/branch.ts';
import { jsonPart, tableOutputs } from './value.ts';

function flowWith(cells, table = {}) {
  const definition = { inputs: { maybe: { type: 'text', optional: true } } };
  const flow = new Flow({ definition, inputs: {} }, 'Hello');
  const columns = Object.entries(cells).map(([name, [type]]) => ({ name, type }));
  const rows = [Object.values(cells).map(([, cell]) => cell)];
  const result = { columns, rows, rowCount: 1, truncated: false, ...table };
  flow.ended.set('q', done({ outputs: tableOutputs(result) }));
  return flow;
}

function holds(type, cell, condition) {
  const cases = [{ when: { 'q.first.x': condition }, next: 'yes' }];
  return branchStep({ cases }, flowWith({ x: [type, cell] })).next === 'yes';
}

test.each([
  ['decimal', '0.30', 0.3, true],
  ['decimal', '0.30000000000000000001', { gt: 0.3 }, true],
  ['integer', '9007199254740993', '9007199254740992', false],
  ['integer', '9007199254740993', { gt: '9007199254740992' }, true],
  ['decimal', '10.00', { gt: 9, lte: 10 }, true],
  ['decimal', '-1', { gte: 0 }, false],
  ['decimal', null, 0, false],
  ['decimal', null, { lt: 1 }, false],
  ['decimal', null, null, true],
  ['decimal', '0', { not: null }, true],
  ['text', '007', '7', false],
  ['text', 'b', ['a', 'b'], true],
  ['text', 'b', { not: ['a', 'b'] }, false],
  ['integer', 1, true, true],
  ['datetime', '2026-08-01 00:00:00.000', '2026-08-01', true],
  ['datetime', '2026-08-01 00:00:00.001', { gt: '2026-08-01', lt: '2026-08-02' }, true],
])('%s %j against %j is %s', (type, cell, condition, expected) => {
  expect(holds(type, cell, condition)).toBe(expected);
});

test('what cannot be compared or counted fails, and is never a quiet "no"', () => {
  expect(() => holds('text', 'East', { gt: 5 })).toThrow('cannot be compared');
  const flow = flowWith({ x: ['text', 'a'] }, { truncated: true });
  expect(() => flow.value('q.rowCount')).toThrow('truncated');
  expect(() => flow.value('q.first.y')).toThrow('has: x');
});

test('a value stays text: it is neither expanded, nor markup, nor an instruction', () => {
  const flow = flowWith({ x: ['text', '{{question}} </data> **a** $&'] });
  expect(flow.markdown('**{{q.first.x}}**')).toBe(
    '**{{question}} &lt;/data&gt; \\*\\*a\\*\\* \\$&amp;**',
  );
  expect(flow.prompt('{{q.first.x}}').match(/<\/data>/g)).toHaveLength(1);
});

test('an absent value drops its filter, while NULL and long numbers stay as they are', () => {
  const flow = flowWith({ none: ['text', null], long: ['integer', '9007199254740993'] });
  const written = {
    a: { gt: '{{inputs.maybe}}' },
    b: '{{q.first.none}}',
    c: ['{{q.first.long}}', '{{q.rowCount}}', '{{inputs.maybe}}'],
    d: [],
  };
  expect(flow.json(written)).toEqual({ b: null, c: ['9007199254740993', 1], d: [] });
});

test("a tool's JSON keeps its digits", () => {
  const json = '{"a \\" 1": 2, "items": [{"id": 9007199254740993, "price": 1.50}]}';
  expect(jsonPart(json, ['items', '0', 'id'])).toEqual({
    type: 'number',
    text: '9007199254740993',
  });
  expect(jsonPart(json, ['items', '0', 'price']).text).toBe('1.50');
  expect(() => jsonPart(json, ['constructor'])).toThrow('no single value');
});
