import { dialects } from '@tallybus/sql/dialects/registry';
import type { BoundMetric } from '../bound-report.ts';
import type { DateRange } from '../calendar.ts';
import type { ReportPlan } from '../planner.ts';
import { getSharedConditions } from './metric-sql.ts';
import { buildClause, type Statement } from './statement.ts';
import { buildBucketSql, buildLocalTimeSql, buildShiftedTimeSql } from './time-sql.ts';

/** A column of the result, or one that only groups it. */
export interface Output {
  name: string;
  sql: string;
  hidden?: boolean;
}

export function getRequiredMetrics({ metrics, thresholds }: ReportPlan): BoundMetric[] {
  return [...new Set([...metrics, ...thresholds.map(({ metric }) => metric)])];
}

/** The conditions on single rows, apart from the period. */
export function buildRowConditions(statement: Statement, plan: ReportPlan): string[] {
  const shared = getSharedConditions(getRequiredMetrics(plan));
  return statement.conditions([...plan.report.where, ...shared, ...plan.filters]);
}

/** With `lagged`, a row falls under the label of the later period that it is compared with. */
export function buildGroupOutputs(
  statement: Statement,
  plan: ReportPlan,
  span: Partial<DateRange>,
  lagged = false,
): Output[] {
  const { report, grain, lag } = plan;
  return plan.groups.flatMap((name): Output[] => {
    const dimension = report.dimensions.get(name);
    if (dimension) {
      const key = dimension.key && {
        name: `_${name}_key`,
        sql: statement.column(dimension.key),
        hidden: true,
      };
      return [{ name, sql: statement.column(dimension.column) }, ...(key ? [key] : [])];
    }
    if (!grain || !report.time) return [];
    const time = buildLocalTimeSql(statement, report.time, span);
    return [
      {
        name,
        sql: buildBucketSql(
          statement,
          lagged && lag ? buildShiftedTimeSql(statement, time, lag) : time,
          grain,
        ),
      },
    ];
  });
}

export function isShown({ hidden }: Output): boolean {
  return !hidden;
}

export function buildSelectList(statement: Statement, outputs: Output[]): string {
  const columns = outputs.map(({ name, sql }) =>
    sql === statement.name(name) ? sql : `${sql} AS ${statement.name(name)}`,
  );
  return `SELECT ${columns.join(', ')}`;
}

export function buildSelectFrom(
  statement: Statement,
  outputs: Output[],
  where: string[],
  groups: Output[],
): string[] {
  return [
    buildSelectList(statement, outputs),
    statement.from(),
    ...buildClause('WHERE', where, '\n  AND '),
    ...buildClause(
      'GROUP BY',
      groups.map(({ sql }) => sql),
    ),
  ];
}

/** Grouping keys break ties, so the order is deterministic. A NULL metric sorts last. */
export function buildPostGroupingClauses(
  statement: Statement,
  plan: ReportPlan,
  outputs: Output[],
  measure: (metric: BoundMetric) => string,
): string[] {
  const having = plan.thresholds.flatMap(({ metric, condition }) =>
    statement.tests(measure(metric), 'number', condition),
  );
  const asked = plan.order.flatMap(({ by, direction }) => {
    const key = `${statement.name(by)} ${direction.toUpperCase()}`;
    const metric = plan.metrics.find(({ name }) => name === by);
    if (dialects[statement.dialect].reportSql.nullOrdering === 'nulls-last-clause') {
      return direction === 'desc' ? `${key} NULLS LAST` : key;
    }
    return metric && direction === 'asc' ? [`${measure(metric)} IS NULL`, key] : key;
  });
  const ties = outputs
    .filter(({ name, hidden }) => hidden || plan.groups.includes(name))
    .filter(({ name }) => !plan.order.some(({ by }) => by === name))
    .map(({ name, sql, hidden }) => (hidden ? sql : statement.name(name)));
  return [
    ...buildClause('HAVING', having, ' AND '),
    ...buildClause('ORDER BY', [...asked, ...ties]),
    ...(plan.top ? [`LIMIT ${plan.top}`] : []),
  ];
}
