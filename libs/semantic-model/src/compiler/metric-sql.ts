import { dialects } from '@tallybus/sql/dialects/registry';
import {
  type BoundAggregate,
  type BoundCondition,
  type BoundMetric,
  getAggregates,
} from '../bound-report.ts';
import type { Statement } from './statement.ts';

const functions = {
  sum: 'SUM(',
  count: 'COUNT(',
  countDistinct: 'COUNT(DISTINCT ',
  average: 'AVG(',
  min: 'MIN(',
  max: 'MAX(',
};

function includesCondition(conditions: BoundCondition[], one: BoundCondition): boolean {
  return conditions.some((other) => JSON.stringify(other) === JSON.stringify(one));
}

/** The fixed filters that all the metrics have. They go into WHERE, where an index can be used. */
export function getSharedConditions(metrics: BoundMetric[]): BoundCondition[] {
  const [first, ...others] = metrics.flatMap(getAggregates);
  return (first?.where ?? []).filter((one) =>
    others.every(({ where }) => includesCondition(where, one)),
  );
}

export function getOwnConditions(
  { where }: BoundAggregate,
  shared: BoundCondition[],
): BoundCondition[] {
  return where.filter((one) => !includesCondition(shared, one));
}

export function buildMetricSql(
  statement: Statement,
  metric: BoundMetric,
  shared: BoundCondition[],
): string {
  if (!('numerator' in metric)) return buildAggregateSql(statement, metric, shared);
  const numerator = compileNumerator(statement, metric.numerator, shared);
  const denominator = buildAggregateSql(statement, metric.denominator, shared);
  return buildQuotientSql(statement, numerator, denominator, metric.definition.percent);
}

/** SUM of no rows is NULL, but a group in which no row matches the filter has a share of 0. */
function compileNumerator(
  statement: Statement,
  metric: BoundAggregate,
  shared: BoundCondition[],
): string {
  const sql = buildAggregateSql(statement, metric, shared);
  if (metric.definition.aggregate !== 'sum') return sql;
  const tests = statement.conditions(getOwnConditions(metric, shared)).join(' AND ');
  return tests ? `CASE WHEN COUNT(CASE WHEN ${tests} THEN 1 END) = 0 THEN 0 ELSE ${sql} END` : sql;
}

/** PostgreSQL uses integer division unless an operand is decimal. */
export function buildQuotientSql(
  { dialect }: Statement,
  dividend: string,
  divisor: string,
  percent = false,
): string {
  const scale = dialects[dialect].reportSql.buildScalePrefix(percent ? 100 : 1);
  return `${scale}${dividend} / NULLIF(${divisor}, 0)`;
}

function buildAggregateSql(
  statement: Statement,
  metric: BoundAggregate,
  shared: BoundCondition[],
): string {
  const value = metric.argument
    .map((part) => (typeof part === 'string' ? part : statement.column(part)))
    .join('')
    .trim();
  const tests = statement.conditions(getOwnConditions(metric, shared)).join(' AND ');
  const argument = tests ? `CASE WHEN ${tests} THEN ${value || 1} END` : value || '*';
  const { aggregate, missing } = metric.definition;
  const sql = `${functions[aggregate]}${argument})`;
  return missing === 'zero' && !aggregate.startsWith('count') ? `COALESCE(${sql}, 0)` : sql;
}
