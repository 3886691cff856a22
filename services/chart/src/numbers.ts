import { isNonFinite } from '@tallybus/answer/chart-rules';
import type { Cell } from '@tallybus/contracts/report-data';
import { Decimal } from 'decimal.js';
import type { Field } from './fields.ts';
import { quote, refuse } from './refuse.ts';

/** A number as the result holds it. */
export type Amount = string | number | null;

/** Wide enough to add any two values in a double's range without rounding. */
export const Exact = Decimal.clone({ precision: 1000 });

const numeral = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
/** A double gives back any decimal of this many digits. */
const safeDigits = 15;
/** Below this, rounding to `safeDigits` leaves at least six decimals. */
const roundableBelow = 1e9;

/** NaN and the infinities have no position on an axis, so they are gaps, like NULL. */
export function readAmount(cell: Cell | undefined, field: Field): Amount {
  if (cell === null || cell === undefined || isNonFinite(cell)) return null;
  if (typeof cell === 'number' || (typeof cell === 'string' && numeral.test(cell))) return cell;
  refuse(`${quote(field.name)} holds ${quote(cell)}, which is not a number. Filter it out.`);
}

export interface Plotted {
  values: (number | null)[];
  /** Printing some value would show wrong digits, so it may only be drawn. */
  approximate: boolean;
}

export function plot(amounts: Amount[]): Plotted {
  let approximate = false;
  const values = amounts.map((amount) => {
    if (typeof amount !== 'string') return amount;
    const value = Number(amount);
    if (!Number.isFinite(value)) refuse(`${quote(amount)} is too large to draw. Scale it down.`);
    if (amount.length <= safeDigits || String(value) === withoutPadding(amount)) return value;
    const exact = new Exact(amount);
    if (exact.equals(value)) return value;
    if (value !== 0 && Math.abs(value) < roundableBelow) {
      return exact.toSignificantDigits(safeDigits).toNumber();
    }
    approximate = true;
    return value;
  });
  return { values, approximate };
}

function withoutPadding(amount: string): string {
  if (!amount.includes('.')) return amount;
  let end = amount.length;
  while (amount[end - 1] === '0') end--;
  return amount.slice(0, amount[end - 1] === '.' ? end - 1 : end);
}

/** As in SQL, NULLs are skipped, and a sum of nothing is NULL. */
export function sum(amounts: Amount[]): Amount {
  const present = amounts.filter((amount) => amount !== null);
  if (present.length === 0) return null;
  return (
    sumOfShortDecimals(present) ??
    present.reduce((total: Decimal, amount) => total.plus(amount), new Exact(0)).toFixed()
  );
}

/** Adds whole millionths, which is exact for everyday amounts and far quicker than `Decimal`. */
function sumOfShortDecimals(amounts: (string | number)[]): string | undefined {
  let total = 0;
  for (const amount of amounts) {
    const value = Number(amount);
    const millionths = Math.round(value * 1e6);
    total += millionths;
    const isShort = typeof amount === 'number' || amount.length <= safeDigits;
    const fits = Math.abs(millionths) < 1e15 && Number.isSafeInteger(total);
    if (!isShort || !fits || millionths / 1e6 !== value) return undefined;
  }
  return new Exact(total).dividedBy(1e6).toFixed();
}

/** Two decimals, but a small share never reads as zero. */
export function getPercent(part: number, whole: number): number {
  const share = (part / whole) * 100;
  return share < 0.01 ? Number(share.toPrecision(2)) : Math.round(share * 100) / 100;
}
