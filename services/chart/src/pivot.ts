import type { Cell } from '@tallybus/contracts/report-data';
import { type ChartInput, checkPointCount } from './chart-input.ts';
import type { Field } from './fields.ts';
import { type Amount, readAmount } from './numbers.ts';
import { quote, refuse } from './refuse.ts';
import { unusedLabel, type Wording } from './wording.ts';

/** The distinct values of a column, and where each row falls among them. */
export interface Dimension {
  labels: string[];
  places: number[];
  /** The place that stands for NULL, or -1. */
  nullPlace: number;
  /** The place that sums the rows left out by `top`. */
  restPlace?: number;
}

/** One measure of one group, with an amount for each category. */
export interface Series {
  group: number;
  measure: Field;
  amounts: Amount[];
}

export function readDimension(rows: Cell[][], field: Field | undefined, words: Wording): Dimension {
  if (!field) return { labels: [''], places: new Array(rows.length).fill(0), nullPlace: -1 };
  const known = new Map<string | null, number>();
  const keys: (string | null)[] = [];
  const places = rows.map((row) => {
    const cell = row[field.index] ?? null;
    const key = cell === null ? null : String(cell);
    const place = known.get(key);
    if (place !== undefined) return place;
    known.set(key, keys.length);
    return keys.push(key) - 1;
  });
  const labels = keys.map(
    (key) => key || unusedLabel(key === null ? words.missing : words.blank, keys),
  );
  return { labels, places, nullPlace: known.get(null) ?? -1 };
}

export function checkNoRepeats(
  source: ChartInput,
  x: Field,
  across: Dimension,
  by: Dimension,
): void {
  if (across.labels.length === across.places.length) return;
  const seen = new Set<number>();
  across.places.forEach((place, row) => {
    const group = by.places[row] ?? 0;
    seen.add(place * by.labels.length + group);
    if (seen.size > row) return;
    const within = source.series ? ` within the series ${quote(by.labels[group] ?? '')}` : '';
    const split =
      source.series || source.spec.type === 'pie' ? '' : ', or split the rows by series';
    refuse(
      `x column ${quote(x.name)} repeats ${quote(across.labels[place] ?? '')}${within}, and rows ` +
        `are never summed silently. Aggregate with GROUP BY, choose a unique x${split}.`,
    );
  });
}

/** Where no row falls, the amount is NULL. `sumRest` adds the rows that share a `restPlace`. */
export function pivot(
  source: ChartInput,
  across: Dimension,
  by: Dimension,
  sumRest: (amounts: Amount[], measure: Field) => Amount,
): Series[] {
  const measures = [...source.y, ...source.y2];
  const width = across.labels.length;
  checkPointCount(width * by.labels.length * measures.length);
  return measures.flatMap((measure) => {
    const cells: Amount[] = new Array(width * by.labels.length).fill(null);
    const rests = new Map<number, Amount[]>();
    source.result.rows.forEach((row, index) => {
      const place = across.places[index] ?? 0;
      const group = by.places[index] ?? 0;
      const cell = group * width + place;
      const amount = readAmount(row[measure.index], measure);
      if (place !== across.restPlace && group !== by.restPlace) cells[cell] = amount;
      else if (rests.has(cell)) rests.get(cell)?.push(amount);
      else rests.set(cell, [amount]);
    });
    for (const [cell, amounts] of rests) cells[cell] = sumRest(amounts, measure);
    return by.labels.map((_, group) => ({
      group,
      measure,
      amounts: cells.slice(group * width, (group + 1) * width),
    }));
  });
}
