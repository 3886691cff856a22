import type { Dialect } from '../dialects/quoting.ts';
import { dialects } from '../dialects/registry.ts';
import type { GuardedColumn, GuardedTable, TablesRead } from '../guard/allowed-tables.ts';
import type { Column, FromItem, TableName } from '../parser/syntax.ts';

export interface ResolvedColumn {
  reference: TableName;
  column: GuardedColumn;
}

/** Resolves a name to its stored column; returns undefined if it is ambiguous. */
export type ColumnLookup = (name: Column) => ResolvedColumn | undefined;

const columnIndexes = new WeakMap<GuardedTable, Map<string, GuardedColumn>>();

export function createColumnLookup(
  sources: FromItem[],
  read: TablesRead,
  dialect: Dialect,
): ColumnLookup {
  const stored = sources.flatMap(({ alias, table: reference }) => {
    const table = reference && read.get(reference);
    return table ? [{ alias, reference, columns: getColumns(table, dialect) }] : [];
  });
  return ({ table, name }) => {
    const key = getColumnKey(name, dialect);
    const [owner, rival] = stored.filter(
      ({ alias, columns }) => (table === undefined || alias === table) && columns.has(key),
    );
    const column = owner?.columns.get(key);
    return owner && column && !rival ? { reference: owner.reference, column } : undefined;
  };
}

function getColumnKey(name: string, dialect: Dialect): string {
  return dialects[dialect].hasCaseSensitiveNames ? name : name.toLowerCase();
}

function getColumns(table: GuardedTable, dialect: Dialect): Map<string, GuardedColumn> {
  let index = columnIndexes.get(table);
  if (!index) {
    index = new Map(table.columns.map((column) => [getColumnKey(column.name, dialect), column]));
    columnIndexes.set(table, index);
  }
  return index;
}
