import {
  type Condition,
  type Grain,
  grains,
  type Scalar,
} from '@tallybus/contracts/report-definition';
import type { Order, ReportRequest } from '@tallybus/contracts/report-request';
import type { DateTime } from 'luxon';
import {
  type BoundCondition,
  type BoundDimension,
  type BoundMetric,
  type BoundReport,
  createInvalidReportError,
  isGrain,
} from './bound-report.ts';
import { type DateRange, getRangeLength, isClosed, type Step, toDateRange } from './calendar.ts';
import { readPeriod } from './question-parser/periods.ts';

/** A request that has been checked against its report. */
export interface ReportPlan {
  report: BoundReport;
  metrics: BoundMetric[];
  /** The names of the grouping columns, time among them, in the order asked for. */
  groups: string[];
  grain?: Grain;
  span: Partial<DateRange>;
  filters: (BoundCondition & { name: string })[];
  /** Conditions on a group's aggregate. */
  thresholds: { metric: BoundMetric; condition: Condition }[];
  order: Required<Order>[];
  top?: number;
  /** How far back the values to compare with lie. */
  lag?: Step;
  /** The period is still running, so `span` ends now, and the earlier period ends as early. */
  isElapsedSpan?: boolean;
}

/** Throws `report_invalid` with a list of the valid names. */
export function planRequest(
  report: BoundReport,
  request: ReportRequest,
  today: DateTime,
): ReportPlan {
  const names = request.metrics?.length ? request.metrics : [...report.metrics.keys()].slice(0, 1);
  const metrics = [...new Set(names)].map(
    (name) => report.metrics.get(name) ?? throwUnknownField('metric', name, report.metrics.keys()),
  );
  if (metrics.length === 0)
    throw createInvalidReportError('You may use none of the metrics of this report.');
  const groups = getGroups(report, request.dimensions ?? []);
  const grain = groups.find(isGrain);
  const span = resolveDateRange(report, request.period, today);
  if (request.top && groups.length === 0)
    throw createInvalidReportError('"top" needs a dimension to rank.');
  return {
    report,
    metrics,
    groups,
    grain,
    span,
    ...getConditions(report, request.filters ?? {}),
    order: getOrder(request, metrics, groups),
    top: request.top,
    lag: request.compare && getLag(request.compare, span, grain),
  };
}

/**
 * Ends a compared period that is still running at the clock time `now`, so that it is compared with
 * the same elapsed span. A date column has no time of day, so all of today counts.
 */
export function limitToElapsedSpan(plan: ReportPlan, now: DateTime): ReportPlan {
  const { report, span, lag } = plan;
  const unit = report.time?.column.kind === 'date' ? 'day' : 'minute';
  const end = now.startOf(unit).plus({ [unit]: 1 });
  if (!lag || !isClosed(span) || span.start > now || span.end <= end) return plan;
  return { ...plan, span: { start: span.start, end }, isElapsedSpan: true };
}

export function fillsZeros({ grain, metrics }: ReportPlan): boolean {
  return grain !== undefined && metrics.some(meansZero);
}

export function meansZero({ definition }: BoundMetric): boolean {
  return 'missing' in definition && definition.missing === 'zero';
}

function throwUnknownField(kind: string, name: string, known: Iterable<string>): never {
  throw createInvalidReportError(
    `"${name}" is no ${kind} here. Use one of: ${[...known].join(', ')}.`,
  );
}

function getGroups(report: BoundReport, names: string[]): string[] {
  const known = [...report.dimensions.keys(), ...(report.time ? grains : [])];
  const groups = [...new Set(names)];
  for (const name of groups) if (!known.includes(name)) throwUnknownField('dimension', name, known);
  if (groups.filter(isGrain).length > 1)
    throw createInvalidReportError(`Group by only one of ${grains.join(', ')}.`);
  return groups;
}

function resolveDateRange(
  report: BoundReport,
  period: ReportRequest['period'],
  today: DateTime,
): Partial<DateRange> {
  const span = typeof period === 'string' ? readPeriod(period, { today }) : toDateRange(period);
  if (!span) {
    throw createInvalidReportError(
      `"${period}" is not a period. Write it as 2026-08 or 2026-08-01 to 2026-08-15.`,
    );
  }
  if ((span.start ?? span.end) && !report.time)
    throw createInvalidReportError('This report has no dates.');
  if (isClosed(span) && span.start >= span.end) {
    throw createInvalidReportError('The period is empty: "to" is the first day that is left out.');
  }
  return span;
}

function getConditions(
  report: BoundReport,
  conditions: Record<string, Condition>,
): Pick<ReportPlan, 'filters' | 'thresholds'> {
  const found: Pick<ReportPlan, 'filters' | 'thresholds'> = { filters: [], thresholds: [] };
  for (const [name, condition] of Object.entries(conditions)) {
    const [metric, dimension] = [report.metrics.get(name), report.dimensions.get(name)];
    if (metric) found.thresholds.push({ metric, condition });
    else if (!dimension)
      throwUnknownField('filter', name, [...report.dimensions.keys(), ...report.metrics.keys()]);
    else
      found.filters.push({
        name,
        column: dimension.column,
        condition: toStoredCondition(condition, dimension),
      });
  }
  return found;
}

/** Replaces value synonyms in `condition` with the stored values. */
function toStoredCondition(condition: Condition, { definition }: BoundDimension): Condition {
  const known = Object.entries(definition.values ?? {});
  const stored = (value: Scalar): Scalar => {
    const word = String(value).toLowerCase();
    const owners = known.filter(([, words]) => words.some((one) => one.toLowerCase() === word));
    const isStored = known.some(([text]) => text === value);
    return owners.length === 1 && !isStored ? (owners[0]?.[0] ?? value) : value;
  };
  const each = (values: Scalar | Scalar[] | null): Scalar[] | null =>
    values === null ? null : [values].flat().map(stored);
  if (condition === null || typeof condition !== 'object' || Array.isArray(condition)) {
    return each(condition);
  }
  return condition.not === undefined ? condition : { ...condition, not: each(condition.not) };
}

/** The default order is ascending for time, and descending otherwise. */
function getOrder(
  { order, top }: ReportRequest,
  metrics: BoundMetric[],
  groups: string[],
): ReportPlan['order'] {
  const metricNames = metrics.map(({ name }) => name);
  const defaultOrder = (top ? undefined : groups.find(isGrain)) ?? metricNames[0] ?? '';
  const asked: Order[] = order?.length ? order : [{ by: defaultOrder }];
  const known = [...metricNames, ...groups];
  const checked = asked.map(({ by, direction }) => ({
    by: known.includes(by) ? by : throwUnknownField('column to sort by', by, known),
    direction: direction ?? (metricNames.includes(by) ? 'desc' : 'asc'),
  }));
  return groups.length > 0 ? checked : [];
}

/** In a series, the previous period of each month is the month before it. */
function getLag(compare: ReportRequest['compare'], span: Partial<DateRange>, grain?: Grain): Step {
  if (!grain && !isClosed(span))
    throw createInvalidReportError('A comparison needs a period with both its ends.');
  if (compare === 'previous_year') {
    return grain === 'week' ? { grain, count: 52 } : { grain: 'year', count: 1 };
  }
  return grain ? { grain, count: 1 } : getRangeLength(span as DateRange);
}
