import type { Cell } from '@tallybus/contracts/report-data';
import { isContactValue } from '../catalog/sensitive-columns.ts';
import type { ColumnKind } from './profiled-columns.ts';

export interface ColumnProfile {
  kind: ColumnKind;
  /** Every value if `isComplete`; otherwise the values seen so far, or a few examples. */
  values?: string[];
  /** `values` holds categories or codes rather than examples. */
  isCategorical: boolean;
  isComplete: boolean;
  range?: [min: string, max: string];
  /** From 0 to 1. */
  nullShare: number;
  isPadded: boolean;
  /** Some values differ only in letter case. */
  hasCaseVariants: boolean;
}

export const maxCategories = 30;
const maxCodes = 12;
const maxListedLength = 40;
const maxListLength = 400;
const maxExamples = 3;
const contactSampleSize = 200;

/** Summarizes `cells`, which are the whole column if `isComplete`. Undefined for contact details. */
export function profileColumn(
  kind: ColumnKind,
  cells: Cell[],
  isComplete: boolean,
): ColumnProfile | undefined {
  const present = cells.filter((cell) => cell !== null).map(String);
  const distinct = [...new Set(present)];
  const isText = kind === 'text';
  if (isText && holdsContactDetails(distinct)) return undefined;
  const trimmed = new Set(isText ? distinct.map((value) => value.trim()) : []);
  const profile: ColumnProfile = {
    kind,
    isCategorical: false,
    isComplete: false,
    nullShare: cells.length === 0 ? 0 : 1 - present.length / cells.length,
    isPadded: isText && distinct.some(isPadded),
    hasCaseVariants: new Set([...trimmed].map((it) => it.toLowerCase())).size < trimmed.size,
  };
  if (kind !== 'text' && kind !== 'boolean') profile.range = computeRange(kind, distinct);
  const repeats = distinct.length < present.length;
  // Unique values are labels in a narrow lookup table, which the table's profile handles.
  if (repeats && isCategoryList(kind, distinct)) {
    const values = distinct.sort(kind === 'integer' ? compareNumbers : undefined);
    return { ...profile, values, isCategorical: true, isComplete };
  }
  if (!isText) return profile;
  const values = chooseExamples(distinct);
  return { ...profile, values, isComplete: isComplete && values.length === distinct.length };
}

export function isCategoryList(kind: ColumnKind, distinct: string[]): boolean {
  if (kind === 'integer' || kind === 'boolean') {
    return distinct.length <= maxCodes && distinct.every(isListable);
  }
  return (
    kind === 'text' &&
    distinct.length <= maxCategories &&
    distinct.join('').length <= maxListLength &&
    distinct.every(isListable)
  );
}

/** One match suffices among few values. Among many, a title may resemble an address by chance. */
function holdsContactDetails(distinct: string[]): boolean {
  const sample = distinct.slice(0, contactSampleSize);
  return sample.filter(isContactValue).length > (sample.length > maxCategories ? 2 : 0);
}

function isListable(value: string): boolean {
  return value.length <= maxListedLength && !/\p{Cc}/u.test(value) && !isContactValue(value);
}

function isPadded(value: string): boolean {
  return value !== value.trim();
}

/** Prefers values that differ in format: padding, letter case, and digits. */
function chooseExamples(distinct: string[]): string[] {
  const byFormat = new Map<string, string>();
  for (const value of distinct) {
    const format = [isPadded(value), /\p{Lu}/u.test(value), /\p{Ll}/u.test(value)].join();
    if (!byFormat.has(format) && isListable(value)) byFormat.set(format, value);
  }
  const examples = [...byFormat.values()].sort((a, b) => Number(isPadded(b)) - Number(isPadded(a)));
  const second = distinct.slice(0, 50).find((it) => !examples.includes(it) && isListable(it));
  if (examples.length === 1 && second !== undefined) examples.push(second);
  return examples.slice(0, maxExamples);
}

function computeRange(kind: ColumnKind, distinct: string[]): ColumnProfile['range'] {
  const sorted = distinct.toSorted(kind === 'date' ? undefined : compareNumbers);
  const [min, max] = [sorted[0], sorted.at(-1)];
  return min === undefined || max === undefined ? undefined : [min, max];
}

function compareNumbers(a: string, b: string): number {
  return Number(a) - Number(b);
}
