import type { Dialect } from '@tallybus/sql/dialects/quoting';
import type { DateTime } from 'luxon';
import type { DateRange } from '../calendar.ts';
import type { ReportPlan } from '../planner.ts';
import { buildMergedQuery, comparisonSuffixes } from './merged-query.ts';
import { type CompiledQuery, Statement } from './statement.ts';

/**
 * Selects the value of `dimension` (NULL for the total), then the plan's metrics in the current
 * period, then in the previous one. The largest changes come first, so a row cap cuts the smallest.
 */
export function compileBreakdown(
  plan: ReportPlan,
  dimension: string | undefined,
  dialect: Dialect,
  today: DateTime,
): CompiledQuery {
  const statement = new Statement(plan.report, dialect);
  const grouped = { ...plan, groups: dimension ? [dimension] : [], order: [] };
  const comparison = buildMergedQuery(statement, grouped, plan.span as DateRange, today);
  const selectMetrics = (suffix: string): string[] =>
    plan.metrics.map(({ name }) => statement.name(name + suffix));
  const [current, previous] = [selectMetrics(''), selectMetrics(comparisonSuffixes.previous)];
  const value = dimension ? statement.name(dimension) : 'NULL';
  const changes = current.map(
    (name, index) => `ABS(COALESCE(${name}, 0) - COALESCE(${previous[index]}, 0))`,
  );
  return statement.finish(
    [
      `SELECT ${[value, ...current, ...previous].join(', ')}`,
      `FROM (\n${comparison.join('\n')}\n) AS comparison`,
      ...(dimension
        ? [`ORDER BY ${changes.map((change) => `${change} DESC`).join(', ')}, ${value}`]
        : [`WHERE COALESCE(${[...current, ...previous].join(', ')}) IS NOT NULL`]),
    ].join('\n'),
  );
}
