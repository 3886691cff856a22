import { TallybusError } from '@tallybus/contracts/errors';
import { type Dialect, quoteIdentifier, quoteTable } from '../dialects/quoting.ts';
import { dialects } from '../dialects/registry.ts';
import type { Access, GuardedColumn, GuardedTable } from './allowed-tables.ts';

export interface Barrier {
  /** A leakproof condition that every row which the query uses meets. */
  condition: string | undefined;
  /** The lower-case names of the only columns that the query can use, if that is known. */
  columns: ReadonlySet<string> | undefined;
}

export function isUnrestricted({ hidesColumns, rowFilter, columns }: GuardedTable): boolean {
  return !hidesColumns && rowFilter === undefined && !columns.some(({ expression }) => expression);
}

/** A CTE that holds only the table's permitted rows and columns. */
export function buildTableCte(
  name: string,
  table: GuardedTable,
  barrier: Barrier | undefined,
  access: Access,
): string {
  const { dialect, schema } = access;
  const columns = isUnrestricted(table) ? '*' : buildSelectList(table, barrier, dialect);
  const where =
    table.rowFilter === undefined
      ? ''
      : ` WHERE ${buildRowCondition(table.rowFilter, barrier, dialect)}`;
  const select = `SELECT ${columns} FROM ${quoteTable(schema, table.name, dialect)}${where}`;
  const as = dialects[dialect].cteKeyword;
  return `${quoteIdentifier(name, dialect)} ${as} (${select})`;
}

function buildSelectList(
  table: GuardedTable,
  barrier: Barrier | undefined,
  dialect: Dialect,
): string {
  if (table.columns.length === 0) {
    if (!table.hidesColumns) return '*';
    throw new TallybusError('table_not_allowed', `Every column of ${table.name} is hidden.`);
  }
  // MySQL copies a barrier's rows to a temporary table, so it should get no more than is needed.
  const needed = table.columns.filter(
    ({ name }) => barrier?.columns?.has(name.toLowerCase()) ?? true,
  );
  const listed = needed.length > 0 ? needed : table.columns.slice(0, 1);
  return listed.map((column) => buildSelectItem(column, dialect)).join(', ');
}

function buildSelectItem({ name, expression }: GuardedColumn, dialect: Dialect): string {
  const quoted = quoteIdentifier(name, dialect);
  return expression ? `${expression} AS ${quoted}` : quoted;
}

function buildRowCondition(filter: string, barrier: Barrier | undefined, dialect: Dialect): string {
  if (!barrier) {
    // IS TRUE keeps PostgreSQL from turning the subquery into a join above the table's scan.
    const mustStayInScan =
      dialects[dialect].needsSubqueryFilterWrapper && /\b(?:select|values)\b/i.test(filter);
    return mustStayInScan ? `(${filter}) IS TRUE` : `(${filter})`;
  }
  const copied = barrier.condition ? ` AND (${barrier.condition})` : '';
  // No server merges a subquery that has a limit, or pushes a condition into it.
  const limit = dialects[dialect].barrierClause;
  return `(${filter})${copied} ${limit}`;
}
