import type { Order, ReportRequest } from '@tallybus/contracts/report-request';
import { isGrain } from '../bound-report.ts';
import { type Direction, type Intent, ParseFailure } from './intent.ts';
import { getMark, type ReadRequest } from './read-request.ts';
import type { Term } from './term.ts';

export function resolveOrder(
  intent: Intent,
  metrics: string[],
  dimensions: string[],
  previous?: ReadRequest,
): Pick<ReportRequest, 'order' | 'top'> {
  const sort = intent.rank ?? intent.direction ?? getMark(intent, 'sort');
  const inherited = getInheritedOrder(metrics, dimensions, previous);
  if (intent.unfiltered.some((name) => dimensions.includes(name))) inherited.top = undefined;
  if (!sort && intent.order.length === 0) return inherited;
  const named = intent.order.map(({ by, direction }) => ({
    by: resolveSortField(by, metrics, dimensions),
    direction,
  }));
  const [first = { by: inferSortField(sort, metrics, dimensions, inherited.order) }, ...others] =
    named;
  const given = 'direction' in first ? first.direction : undefined;
  const directions = new Set([given, intent.direction?.name, intent.rank?.name].filter(Boolean));
  const bySize = intent.rank ?? (intent.direction?.value === 'size' ? intent.direction : undefined);
  if (directions.size > 1 || (bySize && !metrics.includes(first.by))) throw new ParseFailure(sort);
  const [direction] = directions as Set<Direction>;
  const order = [{ by: first.by, direction }, ...others].map((one) => ({
    by: one.by,
    direction: one.direction ?? (metrics.includes(one.by) ? 'desc' : 'asc'),
  }));
  if (intent.rank) return { order, top: getCount(intent, dimensions) };
  // Sorting the top three another way must not turn them into another three.
  if (inherited.top && JSON.stringify(order) !== JSON.stringify(inherited.order)) {
    throw new ParseFailure(sort ?? { text: first.by });
  }
  return { order, top: inherited.top };
}

/** Inherits the order of `previous` if `dimensions` is unchanged, remapping a replaced metric. */
function getInheritedOrder(
  metrics: string[],
  dimensions: string[],
  previous?: ReadRequest,
): Pick<ReportRequest, 'order' | 'top'> {
  if (previous?.dimensions.join() !== dimensions.join()) return {};
  const order = previous.order?.map((one) =>
    [...metrics, ...dimensions].includes(one.by) ? one : { ...one, by: metrics[0] ?? '' },
  );
  return { order, top: previous.top };
}

function resolveSortField(by: string, metrics: string[], dimensions: string[]): string {
  const sortsByTime = by === '#time' || by === 'day';
  const candidates =
    by === '#name' || sortsByTime
      ? dimensions.filter((name) => isGrain(name) === sortsByTime)
      : [...metrics, ...dimensions].filter((name) => name === by);
  if (!candidates[0] || candidates.length > 1)
    throw new ParseFailure({ text: by.replace('#', '') });
  return candidates[0];
}

function inferSortField(
  sort: Term | undefined,
  metrics: string[],
  dimensions: string[],
  inherited: Order[] = [],
): string {
  const bySize =
    sort?.kind === 'top' || sort?.kind === 'most' || [sort?.name, sort?.value].includes('size');
  const earlier = inherited.find(({ by }) => !bySize || metrics.includes(by))?.by;
  // "By month, descending" could be the latest first or the largest first.
  const isAmbiguous = metrics.length > 1 || (!bySize && dimensions.some(isGrain));
  const field = earlier ?? (isAmbiguous ? undefined : metrics[0]);
  if (!field) throw new ParseFailure(sort);
  return field;
}

/** "The top 3 products by year" might be three in all or three a year, so it is not read. */
function getCount({ picked, rank }: Intent, dimensions: string[]): number | undefined {
  const count = picked?.count ?? (picked?.plural ? undefined : 1);
  const isValidCount =
    count === undefined || (Number.isInteger(count) && count >= 1 && count <= 1000);
  if (dimensions.length !== 1 || !isValidCount) throw new ParseFailure(rank);
  return count;
}
