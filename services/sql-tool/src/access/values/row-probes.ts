import type { Table } from '@tallybus/sql/analysis/table';
import { quoteIdentifier, quoteTable } from '@tallybus/sql/dialects/quoting';
import type { Expression } from '@tallybus/sql/parser/syntax';
import type { Catalog } from '../../catalog/catalog.ts';
import { isText } from '../../catalog/type-family.ts';
import { FilterSyntax } from './filter-syntax.ts';
import type { Probe } from './probes.ts';

const keyName = /(id|code|key|no|编号|编码)$/i;

/** Whether `table` is a view that may get the column that `filter` tests from an access table. */
export function mayJoinAccessTable({ kind, reads }: Table, filter: string): boolean {
  return kind === 'view' && reads?.length !== 1 && /:user\./i.test(filter);
}

/**
 * Probes for the rows that pass `filter`, where those rows are themselves the grants: a parent's,
 * or a view's. The second, for a view with too many rows, reads the table with the filter's columns.
 */
export function planRowProbes(filter: string, table: Table, catalogue: Catalog): Probe[] {
  const { dialect } = catalogue.server;
  const syntax = new FilterSyntax(filter, table, catalogue);
  const testsUser = (node: Expression): boolean =>
    node.kind === 'operation' && ['and', 'or', 'not'].includes(node.name)
      ? node.operands.some(testsUser)
      : !syntax.readsTable(node) && /:user\./i.test(syntax.renderSpan(node));
  // The probes of its subqueries cover a filter that tests the user nowhere else.
  if (syntax.readsTable(syntax.root) && !testsUser(syntax.root)) return [];

  const condition = syntax.renderSpan(syntax.root);
  const createProbe = (source: Table, alias = ''): Probe => {
    const outputs = listIdentityColumns(source).map((name) => quoteIdentifier(name, dialect));
    const from = `${quoteTable(catalogue.schema, source.name, dialect)} ${alias}`;
    return {
      effect: 'allow',
      sql: `SELECT ${outputs.join() || 1} FROM ${from} WHERE ${condition}`,
    };
  };
  if (table.kind !== 'view') return [createProbe(table)];
  const names = syntax.listColumns(syntax.root).map(({ name }) => name.toLowerCase());
  const [accessTable, other] = catalogue.tables.filter(
    ({ name, kind, columns }) =>
      kind === 'table' &&
      (table.reads?.includes(name) ?? true) &&
      names.every((it) => columns.some((column) => column.name.toLowerCase() === it)),
  );
  if (!accessTable || other) return [createProbe(table)];
  return [createProbe(table), createProbe(accessTable, quoteIdentifier(table.name, dialect))];
}

/** Without a key: every column but amounts and times, which change while access does not. */
function listIdentityColumns({ primaryKey, columns }: Table): string[] {
  if (primaryKey.length > 0) return primaryKey;
  const id = columns.find(({ name }) => name.toLowerCase() === 'id');
  const identifying = id ? [id] : columns.filter((it) => isText(it) || keyName.test(it.name));
  return identifying.map(({ name }) => name);
}
