import { dialects } from '@tallybus/sql/dialects/registry';
import type { DateTime } from 'luxon';
import { type BoundMetric, createInvalidReportError } from '../bound-report.ts';
import { type DateRange, getEnclosingRange, stepBack } from '../calendar.ts';
import { fillsZeros, meansZero, type ReportPlan } from '../planner.ts';
import { buildMetricSql, buildQuotientSql, getSharedConditions } from './metric-sql.ts';
import {
  buildGroupOutputs,
  buildPostGroupingClauses,
  buildRowConditions,
  buildSelectFrom,
  buildSelectList,
  getRequiredMetrics,
  isShown,
  type Output,
} from './select.ts';
import { buildClause, type Statement } from './statement.ts';
import {
  buildLocalTimeSql,
  buildNotLeapDaySql,
  buildRangeSql,
  formatBucketLabel,
} from './time-sql.ts';

const maxFilledPeriods = 2000;

/** Unions the current, previous and empty groups, then aggregates each group to one row. */
export function buildMergedQuery(
  statement: Statement,
  plan: ReportPlan,
  span: DateRange,
  today: DateTime,
): string[] {
  const measured = getRequiredMetrics(plan);
  const groups = buildGroupOutputs(statement, plan, span).map((group) => ({
    ...group,
    sql: statement.name(group.name),
  }));
  const folded = (metric: BoundMetric, side: Side): string => {
    const sql = `MAX(${statement.name(`${side}${measured.indexOf(metric)}`)})`;
    return meansZero(metric) ? `COALESCE(${sql}, 0)` : sql;
  };
  const metrics = plan.metrics.flatMap((metric) =>
    buildComparisonOutputs(
      statement,
      metric.name,
      folded(metric, '_now'),
      plan.lag && folded(metric, '_then'),
    ),
  );
  const parts = [
    buildPeriodBranch(statement, plan, span, '_now'),
    ...(plan.lag ? [buildPeriodBranch(statement, plan, stepBack(span, plan.lag), '_then')] : []),
    ...(fillsZeros(plan) ? buildEmptyBranch(statement, plan, span, today) : []),
  ];
  return [
    buildSelectList(statement, [...groups, ...metrics].filter(isShown)),
    `FROM (\n${parts.join('\nUNION ALL\n')}\n) AS parts`,
    ...buildClause(
      'GROUP BY',
      groups.map(({ sql }) => sql),
    ),
    ...buildPostGroupingClauses(statement, plan, [...groups, ...metrics], (metric) =>
      folded(metric, '_now'),
    ),
  ];
}

type Side = '_now' | '_then';

function buildSideOutputs(
  plan: ReportPlan,
  sql: (metric: BoundMetric, side: Side) => string,
): Output[] {
  const sides: Side[] = plan.lag ? ['_now', '_then'] : ['_now'];
  return sides.flatMap((side) =>
    getRequiredMetrics(plan).map((metric, index) => ({
      name: `${side}${index}`,
      sql: sql(metric, side),
    })),
  );
}

function buildPeriodBranch(
  statement: Statement,
  plan: ReportPlan,
  span: DateRange,
  side: Side,
): string {
  const { report, grain, lag } = plan;
  const shared = getSharedConditions(getRequiredMetrics(plan));
  const groups = buildGroupOutputs(statement, plan, span, side === '_then');
  const metrics = buildSideOutputs(plan, (metric, column) =>
    column === side ? buildMetricSql(statement, metric, shared) : 'NULL',
  );
  const where = [...buildRowConditions(statement, plan), ...buildRangeSql(statement, span)];
  // A year later there is no 29 February, and the server would add that day to the 28th.
  if (side === '_then' && grain === 'day' && lag?.grain === 'year' && report.time) {
    where.push(buildNotLeapDaySql(buildLocalTimeSql(statement, report.time, span)));
  }
  const having = groups.length === 0 ? ['HAVING COUNT(*) > 0'] : [];
  return [...buildSelectFrom(statement, [...groups, ...metrics], where, groups), ...having].join(
    '\n',
  );
}

/** A row for every period so far, and for every group that has data in any of them. */
function buildEmptyBranch(
  statement: Statement,
  plan: ReportPlan,
  span: DateRange,
  today: DateTime,
): string[] {
  const grain = plan.grain ?? 'day';
  const labels: string[] = [];
  for (
    let day = span.start;
    day < span.end && day <= today;
    day = getEnclosingRange(day, grain).end
  ) {
    if (labels.push(formatBucketLabel(day, grain)) > maxFilledPeriods) {
      throw createInvalidReportError(
        `That is over ${maxFilledPeriods} periods. Ask for fewer, or for longer ones.`,
      );
    }
  }
  if (labels.length === 0) return [];
  const groups = buildGroupOutputs(statement, plan, span);
  const others = groups.filter(({ name }) => name !== grain);
  const where = [...buildRowConditions(statement, plan), ...buildRangeSql(statement, span)];
  const periods = `SELECT '${labels[0]}' AS ${statement.name(grain)}${labels
    .slice(1)
    .map((label) => ` UNION ALL SELECT '${label}'`)
    .join('')}`;
  const columns = [
    ...groups.map(({ name }) => statement.name(name)),
    ...buildSideOutputs(plan, () => '').map(() => 'NULL'),
  ];
  const crossed =
    others.length > 0
      ? `\nCROSS JOIN (${buildSelectFrom(statement, others, where, others).join(' ')}) AS present`
      : '';
  return [`SELECT ${columns.join(', ')}\nFROM (${periods}) AS periods${crossed}`];
}

export const comparisonSuffixes = {
  previous: '_previous',
  change: '_change',
  percent: '_change_percent',
};

function buildComparisonOutputs(
  statement: Statement,
  name: string,
  now: string,
  then?: string,
): Output[] {
  if (!then) return [{ name, sql: now }];
  const change = `${now} - ${then}`;
  const percent = buildQuotientSql(statement, `(${change})`, `ABS(${then})`, true);
  const exact = dialects[statement.dialect].reportSql.castForRounding(percent);
  return [
    { name, sql: now },
    { name: name + comparisonSuffixes.previous, sql: then },
    { name: name + comparisonSuffixes.change, sql: change },
    { name: name + comparisonSuffixes.percent, sql: `ROUND(${exact}, 2)` },
  ];
}
