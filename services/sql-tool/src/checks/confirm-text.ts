import { formatColumn } from '@tallybus/sql/analysis/checks/probe-sql';
import type { TextSuspect } from '@tallybus/sql/analysis/checks/suspect';
import { canQuoteColumn, formatValues, maxValueLength, quoteNames } from './evidence.ts';
import type { Prober } from './prober.ts';

const sampleSize = 100;
/** The rest may be placeholders such as `n/a`. */
const minMatchingShare = 0.8;
const numberPattern = /^\s*-?\d+(\.\d+)?\s*$/;
const datePattern = /^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})/;

/** Returns the finding, if a text column holds numbers or dates that its use gets wrong. */
export async function confirmText(
  prober: Prober,
  suspect: TextSuspect,
): Promise<string | undefined> {
  const { stored, excerpt, code, bounds } = suspect;
  const { table, column } = quoteNames(prober.view, stored);
  const value = `LEFT(${column}, ${maxValueLength})`;
  const readValues = async (sql: string): Promise<string[]> =>
    (await prober.readRows(sql, () => !stored.table.rowFilter)).flat().map(String);
  const sample = await readValues(
    `SELECT ${value} FROM ${table} WHERE ${column} <> '' LIMIT ${sampleSize}`,
  );
  const matching = sample.filter((text) =>
    (code === 'numeric_text' ? numberPattern : datePattern).test(text),
  );
  if (matching.length === 0 || matching.length < sample.length * minMatchingShare) return undefined;
  if (code === 'date_arithmetic') {
    return `${excerpt} converts the text dates of ${formatColumn(stored)} to numbers, which keeps only their first part. Use DATEDIFF or INTERVAL.`;
  }
  let inversion = findInversion(matching, bounds);
  if (!inversion && sample.length >= Math.min(sampleSize, prober.view.maxRows)) {
    // Text of one length sorts as numbers do, so the extremes of each length show any inversion.
    const extremes = await readValues(
      `SELECT MIN(${value}), MAX(${value}) FROM ${table} GROUP BY CHAR_LENGTH(${value}) LIMIT ${sampleSize}`,
    );
    inversion = findInversion(
      extremes.filter((text) => numberPattern.test(text)),
      bounds,
    );
  }
  if (!inversion) return undefined;
  const example = canQuoteColumn(prober.view, stored) && formatValues(inversion);
  return `${excerpt} compares the numbers in ${formatColumn(stored)} as text${example ? `, which gives the order ${example}` : ''}. Cast the column to a number.`;
}

/** Two values in text order whose numeric order is the opposite. With `bounds`, one is a bound. */
function findInversion(values: string[], bounds: string[] | undefined): string[] | undefined {
  const sorted = values.toSorted();
  const pairs = bounds
    ? bounds.flatMap((bound) => sorted.map((value) => [bound, value].sort()))
    : sorted.slice(1).map((value, index) => [sorted[index] as string, value]);
  return pairs.find(([first, second]) => Number(first) > Number(second));
}
