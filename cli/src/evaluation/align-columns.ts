import { isNumeric } from '@tallybus/answer/result-predicates';
import type { Column } from '@tallybus/contracts/report-data';

export type Values = (string | null)[];

export interface ColumnValues {
  column: Column;
  values: Values;
}

const significantDigits = 4;
const midnight = /(?<=^\d{4}-\d\d-\d\d)[ T]00:00:00(?:\.0+)?(?:Z|[+-]\d\d(?::?\d\d)?)?$/;

/** Rewrites two columns so that values that count as equal have the same text. */
export function alignColumns(actual: ColumnValues, expected: ColumnValues): [Values, Values] {
  if (!isNumeric(actual.column) || !isNumeric(expected.column)) {
    return [actual.values.map(removeMidnight), expected.values.map(removeMidnight)];
  }
  if (expected.column.type === 'integer') return [actual.values, expected.values];
  // Rounding each value would separate 1.23449 from 1.2345, so each maps to its nearest counterpart.
  const [toActual, toExpected] = [
    createNearestLookup(actual.values),
    createNearestLookup(expected.values),
  ];
  return [actual.values.map(toExpected).map(toActual), expected.values.map(toActual)];
}

function removeMidnight(value: string | null): string | null {
  return value?.replace(midnight, '') ?? null;
}

/** Maps a number to the nearest of `candidates` if the two agree, and otherwise to itself. */
function createNearestLookup(candidates: Values): (value: string | null) => string | null {
  const known = new Set(candidates);
  const sorted = [...known]
    .filter((value): value is string => value !== null && Number.isFinite(Number(value)))
    .sort((first, second) => Number(first) - Number(second));
  return (value) => {
    if (value === null || known.has(value)) return value;
    let [low, high] = [0, sorted.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (Number(sorted[middle]) < Number(value)) low = middle;
      else high = middle;
    }
    const getDistance = (index: number): number => Math.abs(Number(sorted[index]) - Number(value));
    const nearest = sorted[getDistance(low) <= getDistance(high) ? low : high];
    return nearest !== undefined && areClose(nearest, value) ? nearest : value;
  };
}

function areClose(firstText: string, secondText: string): boolean {
  // MySQL types a SUM of integers as DECIMAL, and integers are exact.
  if ([firstText, secondText].every((text) => /^-?\d+$/.test(text))) return false;
  const [first, second] = [Number(firstText), Number(secondText)];
  if (first.toPrecision(significantDigits) === second.toPrecision(significantDigits)) return true;
  const exponent = Math.floor(Math.log10(Math.max(Math.abs(first), Math.abs(second))));
  return Math.abs(first - second) < 10 ** (exponent - significantDigits + 1) / 2;
}
