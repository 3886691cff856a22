import { isNumeric } from '@tallybus/answer/result-predicates';
import type { Cell, ReportData } from '@tallybus/contracts/report-data';
import { alignColumns, type ColumnValues, type Values } from './align-columns.ts';

export type Rows = Pick<ReportData, 'columns' | 'rows'>;

/** Sums of floats differ in their last digits with the order of addition. */
const floatDigits = 12;
const rowsShown = 3;

export interface ComparisonRule {
  ordered: boolean;
  /** Accepts no extra column, no rounded decimal, and no date for its midnight. */
  strict: boolean;
}

/** How an answer differs from the gold rows, if it does. Columns may have any names and order. */
export function getDifference(
  answer: Rows,
  gold: Rows,
  { ordered, strict }: ComparisonRule,
): string | undefined {
  const extraColumnCount = answer.columns.length - gold.columns.length;
  if (extraColumnCount < 0 || (strict && extraColumnCount > 0)) {
    return `${answer.columns.length} columns, where the gold SQL gives ${gold.columns.length}`;
  }
  const [actual, expected] = [byColumn(answer), byColumn(gold)];
  const matches = (isOrdered: boolean): boolean =>
    answer.rows.length === gold.rows.length &&
    (canMatch(actual, expected, isOrdered, (first, second) => [first.values, second.values]) ||
      (!strict && canMatch(actual, expected, isOrdered, alignColumns)));
  if (matches(ordered)) return undefined;
  if (ordered && matches(false)) return 'the right rows, in another order';
  return `${sample(answer)}, where the gold SQL gives ${sample(gold)}`;
}

function sample({ rows }: Rows): string {
  const first = rows.slice(0, rowsShown).map((row) => JSON.stringify(row).slice(0, 80));
  const count = `${rows.length} ${rows.length === 1 ? 'row' : 'rows'}`;
  return [count, ...first, ...(rows.length > rowsShown ? ['…'] : [])].join(' ');
}

function byColumn({ columns, rows }: Rows): ColumnValues[] {
  return columns.map((column, at) => {
    const write = column.type === 'float' ? floatText : isNumeric(column) ? decimalText : plainText;
    const values = rows.map((row) => {
      const cell = row[at] ?? null;
      return cell === null ? null : write(cell);
    });
    return { column, values };
  });
}

function floatText(cell: Cell): string {
  const value = Number(cell);
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(floatDigits)));
}

function decimalText(cell: Cell): string {
  return String(cell).replace(/\.0*$|(\.\d*[1-9])0+$/, '$1');
}

function plainText(cell: Cell): string {
  return String(typeof cell === 'boolean' ? Number(cell) : cell);
}

/** Pairs the columns one by one, and backtracks as soon as the rows so far differ. */
function canMatch(
  actual: ColumnValues[],
  expected: ColumnValues[],
  ordered: boolean,
  align: typeof alignColumns,
): boolean {
  const joinRows = (rows: string[]): string => (ordered ? rows : rows.toSorted()).join('\n');
  const extend = (rows: string[], column: Values): string[] =>
    column.map((value, index) => `${rows[index] ?? ''},${JSON.stringify(value)}`);

  function pair(unused: ColumnValues[], actualRows: string[], expectedRows: string[]): boolean {
    const next = expected[actual.length - unused.length];
    if (!next) return true;
    const tried = new Set<string>();
    return unused.some((column, index) => {
      const key = JSON.stringify([column.column.type, column.values]);
      if (tried.has(key)) return false;
      tried.add(key);
      const [actualValues, expectedValues] = align(column, next);
      const [rows, target] = [
        extend(actualRows, actualValues),
        extend(expectedRows, expectedValues),
      ];
      return joinRows(rows) === joinRows(target) && pair(unused.toSpliced(index, 1), rows, target);
    });
  }
  return pair(actual, [], []);
}
