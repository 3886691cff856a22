import { expect, test } from 'vitest';
import { getAlternatives, guessSpec } from './chart-choices.ts';
import { sortRows } from './sort-rows.ts';

function getResult(types, rows, more = {}) {
  const columns = Object.entries(types).map(([name, type]) => ({ name, type, additive: true }));
  return { columns, rows, rowCount: rows.length, truncated: false, ...more };
}

test('sorts long and negative numbers exactly, with NULL last', () => {
  const sorted = [
    '-2033735037361704963',
    '-2033735037361704962',
    '-0.50',
    '0.10',
    '9',
    '2033735037361704962',
    '2033735037361704963',
  ];
  const rows = [null, ...sorted.toReversed()].map((cell) => [cell]);
  expect(sortRows(rows, 0, true, false).flat()).toEqual([...sorted, null]);
  expect(sortRows(rows, 0, true, true).flat()).toEqual([...sorted.toReversed(), null]);
});

test('guesses a chart only where each point is one row', () => {
  const types = { region: 'text', day: 'date', shop_id: 'integer', sales: 'decimal' };
  const rows = [
    ['East', '2026-08-01', 1, '5'],
    ['West', '2026-08-01', 2, '7'],
  ];
  expect(guessSpec(getResult(types, rows))).toEqual({
    type: 'line',
    x: 'day',
    y: ['sales'],
    series: 'region',
  });
  expect(guessSpec(getResult(types, [rows[0], rows[0]]))).toBeUndefined();
  expect(guessSpec(getResult(types, rows, { truncated: true }))).toBeUndefined();
  expect(guessSpec(getResult(types, []))).toBeUndefined();
  expect(guessSpec(getResult({ total: 'decimal' }, [['9']]))).toEqual({
    type: 'number',
    y: ['total'],
  });
});

test('sorts NaN above the infinities', () => {
  const rows = ['NaN', '2', 'Infinity', '-Infinity', '1'].map((cell) => [cell]);
  expect(sortRows(rows, 0, true, false).flat()).toEqual(['-Infinity', '1', '2', 'Infinity', 'NaN']);
});

test('every alternative to a percent stack shows shares', () => {
  const result = getResult({ month: 'integer', channel: 'text', orders: 'integer' }, []);
  const spec = { type: 'bar', x: 'month', y: ['orders'], series: 'channel', stacked: 'percent' };
  expect(getAlternatives(spec, result).map(({ type, stacked }) => `${type} ${stacked}`)).toEqual([
    'bar percent',
    'line percent',
    'area percent',
  ]);
});

test('offers a pie only for the whole of an additive column, and its share captions only there', () => {
  const result = getResult({ region: 'text', sales: 'decimal' }, []);
  const pie = { type: 'pie', x: 'region', y: ['sales'], title: 'Sales (%)', unit: '%' };
  expect(getAlternatives(pie, result)[0]).toEqual({ type: 'bar', x: 'region', y: ['sales'] });
  const averages = {
    ...result,
    columns: result.columns.map((column) => ({ ...column, additive: false })),
  };
  for (const unsummable of [averages, { ...result, partial: true }]) {
    const types = getAlternatives({ ...pie, type: 'bar' }, unsummable).map(({ type }) => type);
    expect(types).toEqual(['bar', 'line', 'area']);
  }
});

test('offers no type that would drop one of the values', () => {
  const result = getResult({ region: 'text', sales: 'decimal', cost: 'decimal' }, []);
  const typesFor = (y) =>
    getAlternatives({ type: 'bar', x: 'region', y }, result).map(({ type }) => type);
  expect(typesFor(['sales'])).toContain('pie');
  expect(typesFor(['sales', 'cost'])).toEqual(['bar', 'line', 'area']);
});
