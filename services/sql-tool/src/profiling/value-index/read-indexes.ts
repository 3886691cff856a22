import type { VisibleTable } from '../../access/visible-tables.ts';
import { megabyte } from '../../drivers/read-rows.ts';
import { listProfiledColumns } from '../profiled-columns.ts';
import { getCells, type TableProfile } from '../read-profile.ts';
import { maxValueLength, type ScanResult, type TableScanner } from '../table-scanner.ts';
import { ColumnIndex, maxIndexedValues } from './column-index.ts';

/** By column name. */
export type TableIndexes = Map<string, ColumnIndex>;

const maxTableBytes = 128 * megabyte;

/** Indexes the profiled text columns. It queries only those that `sample` does not cover. */
export async function readValueIndexes(
  scanner: TableScanner,
  table: VisibleTable,
  profile: TableProfile,
  sample: ScanResult,
): Promise<TableIndexes> {
  const indexes: TableIndexes = new Map();
  const rowCount = profile.isRowCountExact ? profile.rowCount : Number.POSITIVE_INFINITY;
  let byteLength = 0;
  for (const [columnIndex, column] of listProfiledColumns(table).entries()) {
    const summary = profile.columns.get(column.name);
    if (column.kind !== 'text' || !summary) continue;
    let cells = getCells(sample, columnIndex);
    // A column that is mostly long text holds no names.
    if (cells.filter(isTooLong).length > cells.length / 2) continue;
    if (summary.isComplete) cells = summary.values ?? [];
    else if (!sample.isComplete) {
      const distinct = await scanner.selectDistinct(column, rowCount, maxIndexedValues);
      if (distinct) cells = cells.concat(getCells(distinct, 0));
    }
    const values = new Set(cells.filter((cell) => cell !== null && !isTooLong(cell)).map(String));
    const index = await ColumnIndex.build([...values]);
    byteLength += index.byteLength;
    if (byteLength > maxTableBytes) break;
    indexes.set(column.name, index);
  }
  return indexes;
}

function isTooLong(cell: unknown): boolean {
  return String(cell).length > maxValueLength;
}
