import type { Table } from '@tallybus/sql/analysis/table';
import { quoteIdentifier, quoteTable } from '@tallybus/sql/dialects/quoting';
import type { Catalog } from '../catalog/catalog.ts';
import type { Withholding } from './row-conditions.ts';
import { FilterSyntax } from './values/filter-syntax.ts';

const columnNames = new WeakMap<Catalog, Set<string>>();

/**
 * Qualifies the filter's columns. An inherited filter runs inside a subquery, where the name of a
 * renamed column would otherwise bind to the child table's column of that name.
 */
export function qualifyFilter(
  filter: string,
  table: Table,
  catalogue: Catalog,
): string | Withholding {
  const { dialect } = catalogue.server;
  const syntax = new FilterSyntax(filter, table, catalogue);
  const knownNames = columnNames.getOrInsertComputed(
    catalogue,
    () => new Set(catalogue.tables.flatMap((it) => it.columns.map((c) => c.name.toLowerCase()))),
  );
  for (const column of syntax.listColumns(syntax.root)) {
    // A name that no table has cannot bind to the wrong one.
    if (column.table !== undefined || !knownNames.has(column.name.toLowerCase())) continue;
    const owner = syntax.findOwner(column);
    if (owner === 'missing') {
      return {
        reason: 'its row filter reads a column that no longer exists',
        detail: `Correct ${column.name} in the policy on ${table.name}.`,
      };
    }
    const token = syntax.tokens[column.start];
    if (!owner || !token) continue;
    const qualifier =
      owner === 'outer'
        ? quoteTable(catalogue.schema, table.name, dialect)
        : quoteIdentifier(owner.alias, dialect);
    token.text = `${qualifier}.${token.text}`;
  }
  return syntax.renderSpan({ start: 0, end: syntax.tokens.length });
}
