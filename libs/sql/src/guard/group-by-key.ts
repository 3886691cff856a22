import { createColumnLookup } from '../analysis/column-lookup.ts';
import { quoteIdentifier } from '../dialects/quoting.ts';
import type { CheckedQuery, Column, Expression, Select, TableName } from '../parser/syntax.ts';
import { append } from '../parser/tokens.ts';
import type { GuardedColumn, GuardedTable } from './allowed-tables.ts';
import { isUnrestricted } from './table-cte.ts';

/** Types that PostgreSQL knows how to group by. */
const groupable =
  /^(?:(?:small|big)?int(?:eger|erval|[248])?|numeric|real|double|float[48]|money|bool(?:ean)?|(?:ci)?text|(?:var|bp)?char(?:acter)?|date|time(?:stamp)?(?:tz)?|uuid|bytea|jsonb|inet)\b/;

/**
 * PostgreSQL lets `GROUP BY c.id` stand for every column of c, but a CTE has no primary key. So the
 * columns that the query names join the list, which leaves the groups as they were.
 */
export function extendGroupsByKey(query: CheckedQuery): void {
  const names = new Set(query.analysis.columns.map(({ name }) => name));
  const isNeeded = ({ name, type }: GuardedColumn): boolean =>
    (names.has(name) || names.has('*')) && groupable.test(type);
  for (const select of query.analysis.selects) {
    const last = select.groups.at(-1);
    if (!last) continue;
    const grouped = getGroupedColumns(select, query);
    for (const { alias, table: reference } of select.sources) {
      const table = reference && query.read.get(reference);
      const keys = reference && grouped.get(reference);
      if (!alias || !table || !keys || isUnrestricted(table) || !coversKey(keys, table)) continue;
      const prefix = `, ${quoteIdentifier(alias, 'postgres')}.`;
      const added = table.columns.filter((column) => !keys.has(column.name) && isNeeded(column));
      const text = added.map(({ name }) => prefix + quoteIdentifier(name, 'postgres')).join('');
      append(query.tokens, last, text);
    }
  }
}

function coversKey(names: Set<string>, { primaryKey = [] }: GuardedTable): boolean {
  return primaryKey.length > 0 && primaryKey.every((name) => names.has(name));
}

function getGroupedColumns(select: Select, { read }: CheckedQuery): Map<TableName, Set<string>> {
  const lookup = createColumnLookup(select.sources, read, 'postgres');
  // After USING, a bare name may mean the other side's column.
  const needsTable = select.joins.some(({ mergesColumns }) => mergesColumns);
  const columnAt = getOutputPositions(select);
  const grouped = new Map<TableName, Set<string>>();
  for (const group of select.groups) {
    const name = group.kind === 'literal' ? columnAt[Number(group.text) - 1] : group;
    const resolved = name?.kind === 'column' && (name.table || !needsTable) && lookup(name);
    if (!resolved) continue;
    grouped.getOrInsert(resolved.reference, new Set()).add(resolved.column.name);
  }
  return grouped;
}

/** The outputs that `GROUP BY 1` can be traced to: those before any star. */
function getOutputPositions({ outputs }: Select): Expression[] {
  const star = outputs.findIndex((output) => (output as Column).name === '*');
  return star < 0 ? outputs : outputs.slice(0, star);
}
