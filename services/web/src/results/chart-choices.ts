import {
  findRestriction,
  removeShareCaptions,
  restrictSpec,
  showsShares,
} from '@tallybus/answer/chart-rules';
import type { ChartSpec } from '@tallybus/contracts/chart';
import type { Column, ReportData } from '@tallybus/contracts/report-data';

const numeric = ['integer', 'decimal', 'float'];

// Not the contracts' own: a value from there would bring zod into the browser.
export function isNumber({ type }: Column): boolean {
  return numeric.includes(type);
}

/** The columns that could be a chart's values. With no other to go along x, the first is taken. */
export function getMeasures({ columns, rowCount }: ReportData): string[] {
  const needsX = rowCount > 1 && columns.every(isNumber);
  const numbers = columns.slice(needsX ? 1 : 0).filter(isNumber);
  return numbers.map(({ name }) => name).filter((name) => !/(^|_)id$/i.test(name));
}

/** A first chart for a result that came without one, if any would be true to it. */
export function guessSpec(
  result: ReportData,
  measure = getMeasures(result)[0],
): ChartSpec | undefined {
  const { columns, rows, rowCount, truncated } = result;
  const index = columns.findIndex(({ name }) => name === measure);
  if (!measure || truncated || rows.every((row) => row[index] === null)) return undefined;
  if (rowCount === 1) return { type: 'number', y: getMeasures(result).slice(0, 6) };

  const labels = columns.every(isNumber)
    ? columns.slice(0, 1)
    : columns.filter((it) => !isNumber(it));
  const isTime = (column: Column): boolean => column.type.startsWith('date');
  const x = labels.find(isTime) ?? labels[0];
  const repeats = (...along: (Column | undefined)[]): boolean => {
    const places = along.map((column) => columns.indexOf(column as Column));
    return (
      new Set(rows.map((row) => JSON.stringify(places.map((at) => row[at])))).size < rows.length
    );
  };
  const series = repeats(x) ? labels.find((other) => !repeats(x, other)) : undefined;
  if (!x || (repeats(x) && !series)) return undefined;
  return { type: isTime(x) ? 'line' : 'bar', x: x.name, y: [measure], series: series?.name };
}

/** The same columns as each type of chart that can show all of them. */
export function getAlternatives(requested: ChartSpec, result: ReportData): ChartSpec[] {
  const { columns } = result;
  const spec = restrictSpec(requested, result);
  const isPercentStack = spec.type !== 'pie' && showsShares(spec);
  // The other types draw a pie's plain values, and a percent stack's shares.
  const captioned = isPercentStack ? spec : removeShareCaptions(spec);
  const { type, x, y, series, y2, top, title, subtitle, unit } = captioned;
  const stacked = type === 'pie' ? undefined : spec.stacked;
  const shared = { x, y, title, subtitle, unit };
  const onAxes = { ...shared, series, y2, top };
  const hasOneValue = y.length === 1 && !y2 && !isPercentStack;
  const hasNumericX = columns.some((column) => column.name === x && isNumber(column));
  const candidates: (ChartSpec | false)[] = [
    { type: 'bar', ...onAxes, stacked },
    { type: 'line', ...onAxes, stacked: isPercentStack ? stacked : undefined },
    { type: 'area', ...onAxes, stacked },
    hasOneValue && !series && { type: 'pie', ...shared, top },
    hasOneValue && !!series && { type: 'heatmap', ...shared, series, top },
    hasOneValue && hasNumericX && !top && { type: 'scatter', ...shared, series },
  ];
  if (!x || type === 'number' || type === 'scatter') return [spec];
  return candidates.flatMap((other) => {
    if (!other || findRestriction(other, result)) return [];
    return other.type === type ? requested : other;
  });
}
