import type { Condition, Grain } from '@tallybus/contracts/report-definition';
import type { ReportRequest } from '@tallybus/contracts/report-request';
import { type BoundReport, isGrain } from '../bound-report.ts';
import {
  type DateRange,
  getEnclosingRange,
  getRangeLength,
  isClosed,
  isSameRange,
  stepBack,
  toDateRange,
  toPeriod,
} from '../calendar.ts';
import { checkClaims, checkCompleteRequest, checkPointer } from './checks.ts';
import { type Intent, ParseFailure } from './intent.ts';
import { getMark, type ReadRequest } from './read-request.ts';
import { resolveOrder } from './resolve-order.ts';
import type { Term } from './term.ts';

/** Inherits unspecified fields from `previous`. Throws `ParseFailure`. */
export function toRequest(
  intent: Intent,
  report: BoundReport,
  previous?: ReadRequest,
): ReadRequest {
  const metrics = getMetrics(intent, report, previous);
  const period = intent.period ? toPeriod(intent.period.span ?? {}) : previous?.period;
  const span = toDateRange(period);
  const dimensions = getDimensions(intent, span, previous);
  const request: ReadRequest = {
    metrics,
    dimensions,
    period: period?.from || period?.to ? period : undefined,
    filters: getFilters(intent, previous),
    ...resolveOrder(intent, metrics, dimensions, previous),
    compare: intent.baseline ? getComparison(intent.baseline, span, dimensions) : previous?.compare,
    chart: getChart(intent, previous),
  };
  checkPointer(intent, request, previous);
  checkClaims(
    intent,
    metrics.flatMap((name) => report.metrics.get(name) ?? []),
  );
  checkCompleteRequest(intent, request, report);
  return request;
}

function mergeNames(intent: Intent, requestedNames: string[], before: string[] = []): string[] {
  return requestedNames.length === 0 || getMark(intent, 'also')
    ? [...new Set([...before, ...requestedNames])]
    : requestedNames;
}

function getMetrics(intent: Intent, report: BoundReport, previous?: ReadRequest): string[] {
  const sortedBy = intent.order.map(({ by }) => by).filter((name) => report.metrics.has(name));
  const metrics = [
    ...new Set([...mergeNames(intent, intent.metrics, previous?.metrics), ...sortedBy]),
  ];
  if (metrics.length > 0) return metrics;
  const hasQueryTerms = intent.dimensions.length > 0 || intent.period || intent.values.size > 0;
  if (getMark(intent, 'report') || (report.metrics.size === 1 && hasQueryTerms)) {
    return [...report.metrics.keys()].slice(0, 1);
  }
  throw new ParseFailure();
}

function getDimensions(intent: Intent, span: Partial<DateRange>, previous?: ReadRequest): string[] {
  const requestedNames = [...intent.dimensions];
  if (getMark(intent, 'separately') ?? getMark(intent, 'compare')) {
    for (const [name, values] of intent.values) if (values.length > 1) requestedNames.push(name);
  }
  if (getMark(intent, 'trend') && !requestedNames.some(isGrain)) {
    requestedNames.unshift(
      isClosed(span) && span.end.diff(span.start, 'days').days <= 62 ? 'day' : 'month',
    );
  }
  // "The same, in total" takes the grouping away.
  const inTotal =
    intent.claims.some(({ term }) => term.name === 'total') && requestedNames.length === 0;
  const dimensions = inTotal
    ? []
    : mergeNames(intent, [...new Set(requestedNames)], previous?.dimensions);
  const times = dimensions.filter(isGrain);
  // A month's label holds its year, so "by year and month" is by month.
  const redundant = times.length === 2 && !times.includes('week') ? 'year' : undefined;
  return dimensions.filter((name) => name !== redundant);
}

function getFilters(intent: Intent, previous?: ReadRequest): ReportRequest['filters'] {
  const filters = new Map<string, Condition>(Object.entries(previous?.filters ?? {}));
  for (const name of intent.unfiltered) {
    if (intent.values.has(name))
      throw new ParseFailure({ text: intent.values.get(name)?.[0] ?? '' });
    filters.delete(name);
  }
  for (const [name, values] of intent.values) {
    const before = filters.get(name);
    filters.set(name, mergeNames(intent, values, Array.isArray(before) ? before.map(String) : []));
  }
  for (const [name, condition] of intent.thresholds) filters.set(name, condition);
  return filters.size > 0 ? Object.fromEntries(filters) : undefined;
}

function getComparison(
  baseline: Term,
  span: Partial<DateRange>,
  dimensions: string[],
): ReportRequest['compare'] {
  const grain = dimensions.find(isGrain);
  if (!grain && !isClosed(span)) throw new ParseFailure(baseline);
  const [, relative] = /(?:previous|prior) (\w+)$/i.exec(baseline.text) ?? [];
  if (baseline.name === 'previous_year' || relative === 'year') return 'previous_year';
  const unit = (baseline.value ?? relative?.toLowerCase()) as Grain | undefined;
  if (baseline.kind === 'comparison' || (unit && isGrain(unit))) {
    const matchesUnit = grain
      ? grain === unit
      : unit && isClosed(span) && isSameRange(span, getEnclosingRange(span.start, unit));
    if (matchesUnit || !unit) return 'previous_period';
  } else if (isClosed(span)) {
    const other = baseline.span ?? {};
    if (isSameRange(other, stepBack(span, { grain: 'year', count: 1 }))) return 'previous_year';
    if (!grain && isSameRange(other, stepBack(span, getRangeLength(span))))
      return 'previous_period';
  }
  throw new ParseFailure(baseline);
}

function getChart(intent: Intent, previous?: ReadRequest): ReportRequest['chart'] {
  const styles = intent.marks
    .filter(({ kind }) => kind === 'style')
    .map(({ name }) => [name, true]);
  if (intent.chart === 'table') return undefined;
  if (intent.chart === undefined && styles.length === 0 && !previous?.chart) return undefined;
  // Columns and titles are chosen afresh, since the follow-up may have changed what they name.
  const { type, horizontal, stacked } = previous?.chart ?? {};
  const base = intent.chart ? { type: intent.chart } : { type, horizontal, stacked };
  return { ...base, ...Object.fromEntries(styles) };
}
