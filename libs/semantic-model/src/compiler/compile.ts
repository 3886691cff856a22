import type { Dialect } from '@tallybus/sql/dialects/quoting';
import type { DateTime } from 'luxon';
import type { BoundMetric } from '../bound-report.ts';
import { type DateRange, isClosed } from '../calendar.ts';
import { fillsZeros, meansZero, type ReportPlan } from '../planner.ts';
import { buildMergedQuery } from './merged-query.ts';
import { buildMetricSql, getSharedConditions } from './metric-sql.ts';
import {
  buildGroupOutputs,
  buildPostGroupingClauses,
  buildRowConditions,
  buildSelectFrom,
  getRequiredMetrics,
  isShown,
} from './select.ts';
import { type CompiledQuery, Statement } from './statement.ts';
import { buildRangeSql, crossesZones } from './time-sql.ts';

/** Whether the query cannot be written until both ends of its period are known. */
export function needsClosedRange(plan: ReportPlan): boolean {
  return Boolean(plan.grain && (plan.lag || fillsZeros(plan) || crossesZones(plan.report)));
}

export function compileReport(plan: ReportPlan, dialect: Dialect, today: DateTime): CompiledQuery {
  const statement = new Statement(plan.report, dialect);
  const merges = isClosed(plan.span) && (plan.lag || fillsZeros(plan));
  const lines = merges
    ? buildMergedQuery(statement, plan, plan.span as DateRange, today)
    : buildPlainQuery(statement, plan);
  return statement.finish(lines.join('\n'));
}

function buildPlainQuery(statement: Statement, plan: ReportPlan): string[] {
  const groups = buildGroupOutputs(statement, plan, plan.span);
  const shared = getSharedConditions(getRequiredMetrics(plan));
  const measure = (metric: BoundMetric): string => buildMetricSql(statement, metric, shared);
  const metrics = plan.metrics.map((metric) => {
    // With no groups there is one row even when nothing matched, and a zero count would be mistaken for data.
    const hidesGap = groups.length === 0 && metric.definition.aggregate.startsWith('count');
    const sql = measure(metric);
    return {
      name: metric.name,
      sql: hidesGap && !meansZero(metric) ? `CASE WHEN COUNT(*) > 0 THEN ${sql} END` : sql,
    };
  });
  const where = [...buildRowConditions(statement, plan), ...buildRangeSql(statement, plan.span)];
  const rest = buildPostGroupingClauses(statement, plan, [...groups, ...metrics], measure);
  return [
    ...buildSelectFrom(statement, [...groups, ...metrics].filter(isShown), where, groups),
    ...rest,
  ];
}
