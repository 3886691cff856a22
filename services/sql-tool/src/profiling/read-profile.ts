import type { Cell } from '@tallybus/contracts/report-data';
import type { AccessValuesByTable } from '../access/values/access-value-reader.ts';
import type { VisibleTable } from '../access/visible-tables.ts';
import {
  type ColumnProfile,
  isCategoryList,
  maxCategories,
  profileColumn,
} from './column-profile.ts';
import { listProfiledColumns, type ProfiledColumn } from './profiled-columns.ts';
import { maxScanRows, type ScanResult, type TableScanner } from './table-scanner.ts';

export interface TableProfile {
  /** A lower bound unless `isRowCountExact`. */
  rowCount: number;
  isRowCountExact: boolean;
  columns: Map<string, ColumnProfile>;
  /** For a lookup table: the primary key of each value of its label column, in the same order. */
  labelKeys?: { column: string; keys: string[] };
  /** The access values under which the rows were read. */
  accessValues: AccessValuesByTable;
}

const sampleRowCount = 5000;
const maxLookupColumns = 4;

/** A table of up to `sampleRowCount` rows takes one query. `sample` has the profiled columns. */
export async function readProfile(
  scanner: TableScanner,
  table: VisibleTable,
): Promise<{ profile: TableProfile; sample: ScanResult }> {
  const columns = listProfiledColumns(table);
  const outputs = columns.map((column) => scanner.formatColumn(column)).join(', ') || '1';
  const sql = `SELECT ${outputs} FROM ${scanner.quote(table.name)}`;
  const sample = await scanner.select(sql, sampleRowCount);
  const profile: TableProfile = {
    rowCount: sample.rows.length,
    isRowCountExact: sample.isComplete,
    columns: new Map(),
    accessValues: scanner.accessValues,
  };
  for (const [index, { name, kind }] of columns.entries()) {
    const summary = profileColumn(kind, getCells(sample, index), sample.isComplete);
    if (summary) profile.columns.set(name, summary);
  }
  if (sample.isComplete) addLookupValues(profile, table, columns, sample);
  else await refineProfile(profile, scanner, table);
  return { profile: { ...profile, accessValues: scanner.accessValues }, sample };
}

export function getCells({ rows }: ScanResult, index: number): Cell[] {
  return rows.map((row) => row[index] ?? null);
}

/** Lists every value of a small, narrow table, and pairs its first unique text with its key. */
function addLookupValues(
  profile: TableProfile,
  { columns: allColumns, primaryKey }: VisibleTable,
  columns: ProfiledColumn[],
  sample: ScanResult,
): void {
  if (sample.rows.length > maxCategories || allColumns.length > maxLookupColumns) return;
  const keyIndex = columns.findIndex(({ name }) => name === primaryKey.join());
  const hasKey = profile.columns.has(primaryKey.join());
  const keys = getCells(sample, keyIndex).map(String);
  for (const [index, { name, kind }] of columns.entries()) {
    const summary = profile.columns.get(name);
    const values = getCells(sample, index).flatMap((cell) => (cell === null ? [] : String(cell)));
    if (kind !== 'text' || !summary || summary.isCategorical) continue;
    if (!isCategoryList(kind, values)) continue;
    Object.assign(summary, { values, isCategorical: true, isComplete: true });
    const isLabel = index !== keyIndex && values.length === keys.length;
    const canListKeys =
      hasKey && (columns[keyIndex]?.kind === 'integer' || isCategoryList('text', keys));
    if (isLabel && canListKeys) profile.labelKeys ??= { column: name, keys };
  }
}

/** Replaces what the first rows suggest with facts about the whole table, as far as time allows. */
async function refineProfile(
  profile: TableProfile,
  scanner: TableScanner,
  table: VisibleTable,
): Promise<void> {
  const name = scanner.quote(table.name);
  const counted = await scanner.trySelect(
    `SELECT COUNT(*) FROM (SELECT 1 AS one FROM ${name} LIMIT ${maxScanRows + 1}) AS scanned`,
    1,
  );
  if (counted) {
    profile.rowCount = Number(counted.rows[0]?.[0]);
    profile.isRowCountExact = profile.rowCount <= maxScanRows;
  }
  await readAggregates(profile, scanner, name);
  if (!counted) return;
  for (const [column, summary] of profile.columns) {
    if (!summary.isCategorical) continue;
    const { kind } = summary;
    const distinct = await scanner.selectDistinct({ name: column, kind }, profile.rowCount, 1000);
    if (!distinct) continue;
    // The sample keeps the variants that a case-insensitive DISTINCT merges, and marks repetition.
    const cells = [...(summary.values ?? []), ...getCells(distinct, 0)];
    const refined = profileColumn(kind, cells, distinct.isComplete && profile.isRowCountExact);
    const { range, nullShare } = summary;
    if (refined) profile.columns.set(column, { ...refined, range, nullShare });
    else profile.columns.delete(column);
  }
}

/** The first rows are usually the oldest, so their date range is never reported. */
async function readAggregates(
  { columns, rowCount, isRowCountExact }: TableProfile,
  scanner: TableScanner,
  quotedTable: string,
): Promise<void> {
  const outputs: string[] = [];
  const setters: ((cells: Cell[]) => void)[] = [];
  for (const [name, summary] of columns) {
    const column = scanner.quote(name);
    if (summary.kind === 'date') summary.range = undefined;
    const isOrdered = summary.kind !== 'text' && summary.kind !== 'boolean';
    if (summary.kind === 'date' || (isOrdered && isRowCountExact)) {
      const index = outputs.push(`MIN(${column})`, `MAX(${column})`) - 2;
      setters.push((cells) => {
        if (cells[index] !== null) summary.range = [String(cells[index]), String(cells[index + 1])];
      });
    }
    if (isRowCountExact) {
      const index = outputs.push(`COUNT(${column})`) - 1;
      setters.push((cells) => {
        summary.nullShare = Math.max(0, 1 - Number(cells[index]) / rowCount);
      });
    } else if (summary.nullShare === 1) summary.nullShare = 0.99;
  }
  if (outputs.length === 0) return;
  const result = await scanner.trySelect(`SELECT ${outputs.join(', ')} FROM ${quotedTable}`, 1);
  const cells = result?.rows[0];
  if (cells) for (const setValues of setters) setValues(cells);
}
