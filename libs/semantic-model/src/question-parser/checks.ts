import { type BoundMetric, type BoundReport, isGrain } from '../bound-report.ts';
import { type Intent, ParseFailure } from './intent.ts';
import { getMark, type ReadRequest } from './read-request.ts';
import type { Term, TermKind } from './term.ts';
import { getCurrency } from './vocabulary.ts';

export function checkClaims({ claims }: Intent, metrics: BoundMetric[]): void {
  for (const { term, metric } of claims) {
    const subjects = metrics.filter(({ name }) => metric === undefined || name === metric);
    if (!isClaimSatisfied(term, subjects)) throw new ParseFailure(term);
  }
}

function isClaimSatisfied(term: Term, metrics: BoundMetric[]): boolean {
  const isListed = ({ name }: BoundMetric): boolean => term.metrics?.includes(name) ?? false;
  if (term.kind === 'qualifier') return metrics.every(isListed);
  if (term.kind === 'unit') {
    return (
      metrics.some(isListed) && metrics.every((metric) => isListed(metric) || !getCurrency(metric))
    );
  }
  return metrics.every((metric) => getAggregateKeywords(metric).includes(term.name ?? ''));
}

/** The words that only repeat how a metric is aggregated. */
function getAggregateKeywords(metric: BoundMetric): string[] {
  const { aggregate } = metric.definition;
  if (aggregate === 'count') return ['count', 'total'];
  if (aggregate === 'countDistinct') return ['count', 'total', aggregate];
  if (aggregate !== 'sum' || !('argument' in metric)) return [aggregate];
  const isIntegerQuantity =
    !getCurrency(metric) &&
    !metric.definition.expression &&
    metric.argument.every((part) => typeof part === 'string' || part.kind === 'integer');
  return isIntegerQuantity ? ['sum', 'total', 'count'] : ['sum', 'total'];
}

/** "Its orders" needs an earlier request. After a ranking it means the winners, which are not in it. */
export function checkPointer(intent: Intent, request: ReadRequest, previous?: ReadRequest): void {
  const pointer = getMark(intent, 'pointer');
  if (!pointer) return;
  const getSubjectKey = ({ metrics, dimensions }: ReadRequest): string =>
    [metrics[0], dimensions].join();
  if (!previous || (previous.top && getSubjectKey(request) !== getSubjectKey(previous))) {
    throw new ParseFailure(pointer);
  }
}

export function checkCompleteRequest(
  intent: Intent,
  request: ReadRequest,
  report: BoundReport,
): void {
  const { dimensions, metrics, chart, compare, period, order, filters = {} } = request;
  const times = dimensions.filter(isGrain);
  if (times.length > (report.time ? 1 : 0)) throw new ParseFailure({ text: times.join(', ') });
  if (period && !report.time) throw new ParseFailure(intent.period);
  if (intent.picked?.count !== undefined && !intent.rank) {
    throw new ParseFailure({ text: String(intent.picked.count) });
  }
  // Rows are ranked and kept by a metric's value, never by its growth.
  const rankedOrFilteredFields = [...(order ?? []).map(({ by }) => by), ...Object.keys(filters)];
  const unsatisfiedMarkers: Partial<Record<TermKind, boolean>> = {
    list: dimensions.length === 0,
    sort: dimensions.length === 0,
    share: chart?.type !== 'pie',
    growth: !compare || rankedOrFilteredFields.some((name) => report.metrics.has(name)),
    style: chart === undefined,
    compare: dimensions.length === 0 && metrics.length === 1 && !compare,
  };
  const mark = intent.marks.find(({ kind }) => unsatisfiedMarkers[kind]);
  if (mark) throw new ParseFailure(mark);
}
