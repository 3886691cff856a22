import { type Calendar, guessCalendar } from './calendars.ts';
import type { ChartInput } from './chart-input.ts';
import type { Field } from './fields.ts';
import type { Dimension } from './pivot.ts';

export interface TimeAxis {
  dimension: Dimension;
  /** The missing periods were too many to show. */
  skipsPeriods: boolean;
}

const maxAddedPeriods = 1500;

/** `across` with a place for each missing period, if it is plainly time and in time's order. */
export function readTimeAxis(
  source: ChartInput,
  x: Field,
  across: Dimension,
  by: Dimension,
): TimeAxis | undefined {
  const { labels, nullPlace } = across;
  const periods = nullPlace < 0 ? labels : labels.toSpliced(nullPlace, 1);
  const calendar = periods.length > 1 ? guessCalendar(x, periods) : undefined;
  if (!calendar || isOrderedByMeasure(source)) return undefined;
  const known = periods.map(calendar.ordinal);
  if (known.some(Number.isNaN)) return undefined;
  const ordinals = nullPlace < 0 ? known : known.toSpliced(nullPlace, 0, Number.NaN);
  const direction = getDirection(ordinals, across, by);
  return direction ? fillPeriods(across, ordinals, direction, calendar) : undefined;
}

/** A ranking may fall in date order by chance. */
function isOrderedByMeasure({ result, y, y2 }: ChartInput): boolean {
  const term = /\border\s+by\s+[`"]?([^\s`",()]+)[^()]*$/i.exec(result.sql.slice(-400))?.[1];
  return [...y, ...y2].some(
    ({ name, index }) => term?.toLowerCase() === name.toLowerCase() || term === String(index + 1),
  );
}

/** 1 or -1 when every series runs the same way through time, otherwise 0. */
function getDirection(ordinals: number[], across: Dimension, by: Dimension): number {
  const latest: (number | undefined)[] = [];
  let direction = 0;
  for (let row = 0; row < across.places.length; row++) {
    const ordinal = ordinals[across.places[row] ?? 0] ?? Number.NaN;
    if (Number.isNaN(ordinal)) continue;
    const group = by.places[row] ?? 0;
    const step = Math.sign(ordinal - (latest[group] ?? ordinal));
    if (step * direction < 0) return 0;
    direction ||= step;
    latest[group] = ordinal;
  }
  if (direction) return direction;
  // No series has two periods, so only the rows as a whole can tell.
  return by.labels.length > 1
    ? getDirection(ordinals, across, { ...by, labels: [], places: [] })
    : 0;
}

function fillPeriods(
  across: Dimension,
  ordinals: number[],
  direction: number,
  calendar: Calendar,
): TimeAxis | undefined {
  const steps = ordinals.map((ordinal) => ordinal * direction);
  const known = across.nullPlace < 0 ? steps : steps.toSpliced(across.nullPlace, 1);
  const first = known.reduce((a, b) => Math.min(a, b));
  const span = known.reduce((a, b) => Math.max(a, b)) - first + 1;
  const skipsPeriods = span - known.length > maxAddedPeriods;
  const ranks = skipsPeriods && new Map(known.toSorted((a, b) => a - b).map((s, i) => [s, i]));
  const count = ranks ? ranks.size : span;
  // The rows with no date come last.
  const moved = steps.map((step) =>
    Number.isNaN(step) ? count : ranks ? (ranks.get(step) ?? 0) : step - first,
  );
  const labels: string[] = new Array(count).fill('');
  for (let old = 0; old < moved.length; old++) {
    const place = moved[old] ?? 0;
    // Two spellings of one period stay two categories.
    if (labels[place]) return undefined;
    labels[place] = across.labels[old] ?? '';
  }
  const dimension = {
    labels: labels.map((label, place) => label || calendar.label((first + place) * direction)),
    places: across.places.map((place) => moved[place] ?? 0),
    nullPlace: across.nullPlace < 0 ? -1 : count,
  };
  return { dimension, skipsPeriods };
}
