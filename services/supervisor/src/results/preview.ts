import { canSumColumn } from '@tallybus/answer/chart-rules';
import type { Cell, ReportData } from '@tallybus/contracts/report-data';
import { Decimal } from 'decimal.js';

const maxCellLength = 200;
const maxColumns = 60;
/** More digits than a sum of the widest DECIMAL can have. */
const Exact = Decimal.clone({ precision: 200 });

/** A result for the model that must answer from it. */
export function preview(result: ReportData): object {
  // Part of a result supports no conclusion, and its sum would pass for a total.
  if (result.truncated) return glimpse(result);
  return {
    ...excerpt(result, 8000),
    sumsOfReturnedRows: result.partial ? undefined : sums(result),
  };
}

/** A result in the history, where it mostly serves to be charted again or asked anew. */
export function glimpse(result: ReportData): object {
  return excerpt(result, 800);
}

function excerpt(result: ReportData, budget: number): object {
  const columns = result.columns.slice(0, maxColumns);
  const rows = rowsWithin(result.rows, budget);
  const leftOut = [
    rows.length < result.rowCount && `only the first ${rows.length} rows are listed here`,
    columns.length < result.columns.length && `only the first ${maxColumns} columns are listed`,
    rows.flat().some(wasCut) && 'values that end in … are cut',
  ].filter(Boolean);
  const warnings = result.checks?.filter(({ status }) => status === 'warning') ?? [];
  const notes = [...warnings, ...(result.annotations ?? [])].map(({ message }) => message);
  return {
    resultId: result.id,
    sql: result.sql || undefined,
    reading: result.reading,
    columns: columns.map(({ name }) => name),
    rowCount: result.rowCount,
    truncated: result.truncated,
    partial: result.partial ? 'Other rows may exist, so these give no total or share.' : undefined,
    notes: notes.length > 0 ? notes : undefined,
    rows,
    leftOut: leftOut.join('; ') || undefined,
  };
}

function rowsWithin(rows: Cell[][], budget: number): Cell[][] {
  const kept: Cell[][] = [];
  let length = 0;
  for (const row of rows) {
    const short = row.slice(0, maxColumns).map(shorten);
    length += JSON.stringify(short).length;
    if (length > budget && kept.length > 0) break;
    kept.push(short);
  }
  return kept;
}

function shorten(cell: Cell): Cell {
  const long = typeof cell === 'string' && cell.length > maxCellLength;
  return long ? `${cell.slice(0, maxCellLength).replace(/\p{Surrogate}$/u, '')}…` : cell;
}

function wasCut(cell: Cell): boolean {
  return typeof cell === 'string' && cell.length >= maxCellLength && cell.endsWith('…');
}

/** Models add badly. */
function sums(result: ReportData): [string, string][] | undefined {
  const { columns, rows } = result;
  if (rows.length < 2) return undefined;
  return columns.slice(0, maxColumns).flatMap((column, index) => {
    if (!canSumColumn(result, index)) return [];
    const values = rows.flatMap((row) =>
      row[index] === null ? [] : new Exact(String(row[index])),
    );
    if (values.length === 0) return [];
    const sum = values.reduce((total, value) => total.plus(value));
    const scale = String(rows.find((row) => row[index] !== null)?.[index]).split('.')[1]?.length;
    const places = column.type === 'decimal' ? Math.max(scale ?? 0, sum.dp()) : undefined;
    return [[column.name, sum.toFixed(places)]];
  });
}
