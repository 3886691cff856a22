import type { Cell } from '@tallybus/contracts/report-data';

const collator = new Intl.Collator(undefined, { numeric: true });

/** Long numbers can be equal as doubles. Their digits then decide. */
function compareNumbers(a: Cell, b: Cell): number {
  // PostgreSQL sorts NaN above every number.
  if (a === 'NaN' || b === 'NaN') return Number(a === 'NaN') - Number(b === 'NaN');
  const [first, second] = [String(a), String(b)];
  return Number(a) - Number(b) || Math.sign(Number(a)) * collator.compare(first, second);
}

/** NULL goes last in either direction. */
export function sortRows(
  rows: Cell[][],
  column: number,
  isNumber: boolean,
  descending: boolean,
): Cell[][] {
  return rows.toSorted((one, other) => {
    const [a, b] = [one[column] ?? null, other[column] ?? null];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = isNumber ? compareNumbers(a, b) : collator.compare(String(a), String(b));
    return descending ? -order : order;
  });
}
