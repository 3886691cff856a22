import { canSumColumn, isPartial, maySumColumn, showsShares } from '@tallybus/answer/chart-rules';
import { isUnannotated } from '@tallybus/answer/unannotated-results';
import type { ChartInput } from './chart-input.ts';
import type { Field } from './fields.ts';
import { type Amount, Exact, readAmount, sum } from './numbers.ts';
import type { Dimension } from './pivot.ts';
import { unusedLabel } from './wording.ts';

/** The measures for which the sum of the rows that `top` leaves out is the true remainder. */
export function listSummableMeasures({ spec, result, y, y2 }: ChartInput): Field[] {
  if (showsShares(spec) && result.supplied) return y;
  // A percent stack of columns has true shares in each row, but its remainder would lack rows.
  if (isPartial(result)) return [];
  const isSummable = showsShares(spec) || isUnannotated(result) ? maySumColumn : canSumColumn;
  return [...y, ...y2].filter(({ index }) => isSummable(result, index));
}

/** The indexes of the rows whose value of `dimension` is among the `top` largest. */
export function selectTopRows(source: ChartInput, dimension: Dimension, top: number): Set<number> {
  const kept = new Set(maxDecimalPlaces(getTotals(source, dimension), top));
  return new Set(dimension.places.flatMap((index, row) => (kept.has(index) ? row : [])));
}

/** Keeps the `top` largest in the query's order, and gives all the others one last place. */
export function keepTop(source: ChartInput, dimension: Dimension, top: number): Dimension {
  const kept = maxDecimalPlaces(getTotals(source, dimension), top);
  const moved: number[] = new Array(dimension.labels.length).fill(top);
  for (const [place, old] of kept.entries()) moved[old] = place;
  return {
    labels: [
      ...kept.map((old) => dimension.labels[old] ?? ''),
      unusedLabel(source.wording.other, dimension.labels),
    ],
    places: dimension.places.map((old) => moved[old] ?? top),
    nullPlace: kept.indexOf(dimension.nullPlace),
    restPlace: top,
  };
}

/** A stack ranks by its sum, and otherwise the first measure does, by its maximum if not additive. */
function getTotals({ spec, result, y }: ChartInput, { labels, places }: Dimension): Amount[] {
  const [first] = y;
  if (labels.length === places.length && !spec.stacked) {
    return result.rows.map((row) => readAmount(row[first.index], first));
  }
  const parts = labels.map((): Amount[] => []);
  for (const measure of spec.stacked ? y : [first]) {
    result.rows.forEach((row, index) => {
      parts[places[index] ?? 0]?.push(readAmount(row[measure.index], measure));
    });
  }
  const combine = spec.stacked || canSumColumn(result, first.index) ? sum : findMaximum;
  return parts.map((amounts) => (amounts.length === 1 ? (amounts[0] ?? null) : combine(amounts)));
}

function findMaximum(amounts: Amount[]): Amount {
  return amounts.reduce(
    (maximum, amount) =>
      amount !== null && (maximum === null || Number(amount) > Number(maximum)) ? amount : maximum,
    null,
  );
}

/** In ascending order of place. Of equal totals, the earlier wins. */
function maxDecimalPlaces(totals: Amount[], count: number): number[] {
  const sizes = totals.map((total) => (total === null ? -Infinity : Number(total)));
  const threshold = new Float64Array(sizes).sort().at(-count) ?? -Infinity;
  const places = sizes.map((_, place) => place);
  const above = places.filter((place) => (sizes[place] ?? 0) > threshold);
  // Different totals can round to one double.
  const level = places
    .filter((place) => sizes[place] === threshold)
    .sort((a, b) =>
      totals[a] === totals[b] ? 0 : Exact.sub(totals[b] ?? 0, totals[a] ?? 0).cmp(0),
    );
  return [...above, ...level].slice(0, count).sort((a, b) => a - b);
}
