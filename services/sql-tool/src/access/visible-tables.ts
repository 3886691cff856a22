import { createFingerprint } from '@tallybus/authorization/fingerprint';
import type { Grant } from '@tallybus/authorization/grant';
import type { RelationshipGraph } from '@tallybus/authorization/relationships/graph';
import { snapshotInheritance } from '@tallybus/authorization/relationships/inheritance-snapshot';
import type {
  AccessSnapshot,
  DataAccess,
  Description,
  InheritanceSnapshot,
} from '@tallybus/contracts/data-access';
import type { ForeignKey, Table, TableColumn } from '@tallybus/sql/analysis/table';
import type { Catalog } from '../catalog/catalog.ts';
import { isCredentialColumn } from '../catalog/sensitive-columns.ts';
import { checkBasePolicies } from './base-policies.ts';
import { bindRelationship } from './inherited-condition.ts';
import { MentionIndex } from './mentions.ts';
import { RowConditions, type Withholding } from './row-conditions.ts';
import type { AccessValuesByTable } from './values/access-value-reader.ts';

/** A table reduced to the metadata that the user is authorized to see. */
export interface VisibleTable extends Table {
  columns: (TableColumn & { expression?: string })[];
  hidesColumns: boolean;
  /** From the relationship graph, so inferred and configured ones too. */
  foreignKeys: ForeignKey[];
  /** Its own row filters and those that it inherits. */
  rowFilter?: string;
  fingerprint: string;
  /** Computed on first use, since most tables are never queried. */
  getInheritanceSnapshot(): InheritanceSnapshot | undefined;
  /** The filtered tables whose row filters it inherits. */
  inheritedFrom?: string[];
  /** The credential columns that an administrator has allowed, if any. */
  credentialColumns?: string[];
}

/** An allowed table that is not shown, because its policy cannot be applied. */
export interface WithheldTable extends Withholding {
  name: string;
}

export function applyGrant(
  catalogue: Catalog,
  grant: Grant,
): { visible: VisibleTable[]; withheld: WithheldTable[]; conditions: RowConditions } {
  const conditions = new RowConditions(catalogue, grant);
  const allowed = new Set(grant.allowedTables.flatMap((name) => catalogue.find(name) ?? []));
  const descriptions = new Map(grant.source.descriptions.map((d) => [describes(d), d.description]));
  const tables = [...allowed].map((table) =>
    restrict(describe(table, descriptions), catalogue, grant, conditions),
  );
  const visible = tables.filter((table) => 'columns' in table);
  const hidden = new MentionIndex(grant.policies.flatMap(({ hiddenColumns }) => hiddenColumns));
  const { graph } = conditions.inheritance;
  const byName = new Map(visible.map((table) => [table.name, table]));
  return {
    visible: visible.map((table) => {
      const foreignKeys = listForeignKeys(table, graph, catalogue);
      return withoutMentions(withVisibleKeys({ ...table, foreignKeys }, byName), hidden);
    }),
    conditions,
    withheld: tables.filter((table) => 'reason' in table),
  };
}

export function createSnapshots(
  tables: VisibleTable[],
  { dataSourceId, agentId }: DataAccess,
  accessValues: AccessValuesByTable,
): AccessSnapshot[] {
  return tables.map(({ name, fingerprint, credentialColumns, getInheritanceSnapshot }) => ({
    dataSourceId,
    agentId,
    table: name,
    fingerprint,
    inherited: getInheritanceSnapshot(),
    accessValues: accessValues.get(name),
    credentialColumns,
  }));
}

function restrict(
  table: Table,
  catalogue: Catalog,
  grant: Grant,
  conditions: RowConditions,
): VisibleTable | WithheldTable {
  const { name } = table;
  const condition = conditions.get(name);
  if ('reason' in condition) return { name, ...condition };
  const policies = grant.getTablePolicies(name);
  const bases = checkBasePolicies(table, catalogue, grant, conditions);
  if (bases && 'reason' in bases) return { name, ...bases };
  const named = policies.flatMap((policy) => policy.hiddenColumns.map(foldCase));
  // A hidden column that is gone may have been renamed, and would then be exposed.
  if (named.some((hidden) => !table.columns.some((column) => foldCase(column.name) === hidden))) {
    return { name, reason: 'its policy hides a column that it no longer has' };
  }
  const credentials = Object.groupBy(
    table.columns.filter((column) => isCredentialColumn(column, name)).map((it) => it.name),
    (column) => (grant.allowsCredentialColumn(name, column) ? 'allowed' : 'hidden'),
  );
  named.push(...(credentials.hidden ?? []).map(foldCase));
  const columns = listVisibleColumns(table, named).map((column) => ({
    ...column,
    expression: catalogue.server.exactExpression?.(column),
  }));
  if (columns.length === 0) return { name, reason: 'its policy hides every column' };
  const { inheritance } = conditions;
  let snapshot: InheritanceSnapshot | undefined;
  return {
    ...table,
    columns,
    hidesColumns: named.length > 0,
    credentialColumns: credentials.allowed,
    rowFilter: condition.sql,
    fingerprint: createFingerprint(
      policies,
      grant.user,
      bases?.names,
      bases?.enforced.map((base) => [base, grant.getTablePolicies(base)]),
    ),
    inheritedFrom: inheritance.getFilteredAncestors(name),
    getInheritanceSnapshot: () => (snapshot ??= snapshotInheritance(inheritance, grant, table)),
  };
}

/** A column that is generated from a hidden column would leak its values. */
function listVisibleColumns({ columns }: Table, named: string[]): TableColumn[] {
  const hidden = new Set(named);
  for (const source of hidden) {
    for (const { name, generatedFrom = '' } of columns) {
      if (mentions(generatedFrom, source)) hidden.add(foldCase(name));
    }
  }
  return columns.filter(({ name }) => !hidden.has(foldCase(name)));
}

function listForeignKeys(table: Table, graph: RelationshipGraph, catalogue: Catalog): ForeignKey[] {
  return graph
    .getOutgoing(table.name)
    .filter(({ enabled, reason }) => enabled && reason !== 'ambiguous')
    .flatMap((relationship) => bindRelationship(relationship, catalogue) ?? [])
    .map(({ toTable, columnPairs }) => ({
      columns: columnPairs.map(({ child }) => child.name),
      table: toTable,
      references: columnPairs.map(({ parent }) => parent.name),
    }));
}

function withVisibleKeys(table: VisibleTable, visible: Map<string, Table>): VisibleTable {
  const shows = (owner: Table | undefined, names: string[]): boolean =>
    names.every((name) =>
      owner?.columns.some((column) => foldCase(column.name) === foldCase(name)),
    );
  return {
    ...table,
    primaryKey: shows(table, table.primaryKey) ? table.primaryKey : [],
    uniqueKeys: table.uniqueKeys.filter((key) => shows(table, key)),
    foreignKeys: table.foreignKeys.filter(
      (key) => shows(table, key.columns) && shows(visible.get(key.table), key.references),
    ),
  };
}

/** Drops each comment that names a hidden column, unless the table shows one of that name. */
function withoutMentions(table: VisibleTable, hidden: MentionIndex): VisibleTable {
  const isSecret = (name: string): boolean => !table.columns.some((c) => foldCase(c.name) === name);
  const clean = (comment: string): string => (hidden.findIn(comment).some(isSecret) ? '' : comment);
  return {
    ...table,
    comment: clean(table.comment),
    columns: table.columns.map((column) => ({ ...column, comment: clean(column.comment) })),
  };
}

function describe(table: Table, descriptions: Map<string, string>): Table {
  const of = (column?: string): string | undefined =>
    descriptions.get(describes({ table: table.name, column }));
  return {
    ...table,
    comment: of() ?? table.comment,
    columns: table.columns.map((column) => ({
      ...column,
      comment: of(column.name) ?? column.comment,
    })),
  };
}

function describes({ table, column = '' }: Omit<Description, 'description'>): string {
  return foldCase(`${table}\0${column}`);
}

/** Whether the text holds the name other than as part of a longer Latin word. */
export function mentions(text: string, name: string): boolean {
  return new MentionIndex([name]).findIn(text).length > 0;
}

function foldCase(name: string): string {
  return name.toLowerCase();
}
