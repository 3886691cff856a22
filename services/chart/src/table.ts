import { type ChartInput, findX } from './chart-input.ts';
import { sum } from './numbers.ts';
import { checkNoRepeats, type Dimension, pivot, readDimension, type Series } from './pivot.ts';
import { readTimeAxis } from './time-axis.ts';
import { keepTop, listSummableMeasures, selectTopRows } from './top.ts';

/** The rows arranged by category and series: what bars, lines, pies and heatmaps draw. */
export interface Table {
  across: Dimension;
  by: Dimension;
  strands: Series[];
  isTime: boolean;
  /** What the reader must know of how the rows were arranged. */
  notes: string[];
}

export function readTable(source: ChartInput, allowsTimeAxis = source.spec.type !== 'pie'): Table {
  const { spec, result, wording } = source;
  const x = findX(source);
  let across = readDimension(result.rows, x, wording);
  let by = readDimension(result.rows, source.series, wording);
  checkNoRepeats(source, x, across, by);

  const { top = Infinity } = spec;
  const time = allowsTimeAxis ? readTimeAxis(source, x, across, by) : undefined;
  // Over time, "the top five" are series, not dates.
  const isTime = time !== undefined && (source.series !== undefined || across.labels.length <= top);
  const ranked = isTime ? by : across;
  const isCut = ranked.labels.length > top;
  const summable = isCut ? listSummableMeasures(source) : [];
  if (isCut && !source.y.some((measure) => summable.includes(measure))) {
    const rowIndexes = selectTopRows(source, ranked, top);
    const rows = result.rows.filter((_, index) => rowIndexes.has(index));
    const table = readTable({ ...source, result: { ...result, rows } }, isTime);
    return { ...table, notes: [wording.topOnly(top, ranked.labels.length), ...table.notes] };
  }

  const notes: string[] = [];
  if (isTime) across = time.dimension;
  if (isCut) {
    const kept = keepTop(source, ranked, top);
    notes.push(wording.top(top, ranked.labels.length, kept.labels.at(-1) ?? ''));
    if (isTime) by = kept;
    else across = kept;
  }
  if (isTime && time.skipsPeriods) notes.push(wording.skippedPeriods);
  const strands = pivot(source, across, by, (amounts, measure) =>
    summable.includes(measure) ? sum(amounts) : null,
  );
  return { across, by, strands, isTime, notes };
}
