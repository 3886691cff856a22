import { expect, test } from 'vitest';
import { findRestriction } from './chart-rules.ts';

function findPieRestriction(sql, name, annotations = {}) {
  const columns = [
    { name: 'k', type: 'string' },
    { name, type: 'decimal' },
  ];
  const result = {
    sql,
    columns,
    rows: [
      ['a', '1'],
      ['b', '2'],
    ],
    rowCount: 2,
    ...annotations,
  };
  return findRestriction({ type: 'pie', x: 'k', y: [name] }, result);
}

test.each([
  ['SELECT k, AVG(v) AS a, SUM(v) AS m FROM t GROUP BY k LIMIT 100', undefined],
  ['SELECT k, ROUND(SUM(v) / 10000, 2) m FROM t GROUP BY k', undefined],
  ['SELECT k, 100 * SUM(v) / SUM(SUM(v)) OVER () AS m FROM t GROUP BY k', undefined],
  ['SELECT k, m FROM t', undefined],
  ['SELECT k, ROUND(AVG(v), 2) AS `m` FROM t GROUP BY k', 'nonadditive'],
  ['SELECT k, SUM(v) / COUNT(*) m, SUM(v) s FROM t GROUP BY k', 'nonadditive'],
  [
    'WITH c AS (SELECT k, COUNT(DISTINCT v) AS m FROM t GROUP BY k) SELECT k, m FROM c',
    'nonadditive',
  ],
  ['SELECT k, SUM(v) AS m FROM t GROUP BY k ORDER BY m DESC LIMIT 2', 'partial'],
])('a pie stored without annotations: %s', (sql, expected) => {
  expect(findPieRestriction(sql, 'm')).toBe(expected);
});

test('a stored column has shares unless it is named as an average or a rate', () => {
  expect(findPieRestriction('', 'population', { partial: false })).toBeUndefined();
  expect(findPieRestriction('', 'avg_salary', { partial: false })).toBe('nonadditive');
});
