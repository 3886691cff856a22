import { getRowFilters } from '@tallybus/authorization/fingerprint';
import type { Grant } from '@tallybus/authorization/grant';
import type { Relationship } from '@tallybus/authorization/relationships/graph';
import type { FilterInheritance } from '@tallybus/authorization/relationships/inheritance';
import { TallybusError } from '@tallybus/contracts/errors';
import type {
  InheritedFilter,
  PolicyPreview,
  TablePreview,
} from '@tallybus/contracts/policy-preview';
import { quoteTable } from '@tallybus/sql/dialects/quoting';
import { applyGrant } from '../access/visible-tables.ts';
import type { Catalog } from '../catalog/catalog.ts';
import { getRelationshipGraph } from '../catalog/relationship-graph.ts';
import type { DataSourceClient } from '../drivers/data-source-client.ts';
import { cellToString, ServerError } from '../drivers/driver.ts';
import { megabyte } from '../drivers/read-rows.ts';
import { describeWithholding } from './policy-warnings.ts';

type RowCounts = Pick<TablePreview, 'visibleRowCount' | 'totalRowCount' | 'countError'>;

/** Counts the rows of a table that meet a condition, and all of them. */
export type RowCounter = (table: string, condition: string | undefined) => Promise<RowCounts>;

const countTimeoutSeconds = 5;
const previewTimeoutSeconds = 20;

/** What the grant's policies do to each allowed table, by the code that confines its queries. */
export async function previewGrant(
  catalogue: Catalog,
  grant: Grant,
  countRows?: RowCounter,
): Promise<PolicyPreview> {
  const { visible, withheld, conditions } = applyGrant(catalogue, grant);
  const { inheritance } = conditions;
  const previewTable = (table: string): TablePreview => ({
    table,
    ownFilters: getRowFilters(grant.getTablePolicies(table)),
    inheritedFilters: [],
  });
  const tables: TablePreview[] = [];
  // Filtered tables first, since the time may not suffice for all.
  const byPriority = visible.toSorted((a, b) => Number(!a.rowFilter) - Number(!b.rowFilter));
  for (const { name, rowFilter } of byPriority) {
    const inheritedFilters = listInheritedFilters(inheritance, grant, name);
    tables.push({
      ...previewTable(name),
      inheritedFilters,
      ...(await countRows?.(name, rowFilter)),
    });
  }
  for (const table of withheld) {
    const counts = await countRows?.(table.name, 'FALSE');
    tables.push({
      ...previewTable(table.name),
      withheldReason: describeWithholding(table),
      ...counts,
    });
  }
  tables.sort((a, b) => (a.table < b.table ? -1 : 1));
  return { relationships: listRelevantRelationships(catalogue, grant, tables), tables };
}

function listInheritedFilters(
  inheritance: FilterInheritance,
  grant: Grant,
  table: string,
): InheritedFilter[] {
  const paths = new Map<string, InheritedFilter['through']>([[table, []]]);
  for (const { from, to, fromTable, toTable } of inheritance.getPathRelationships(table)) {
    paths.getOrInsertComputed(toTable, () => [...(paths.get(fromTable) ?? []), { from, to }]);
  }
  return inheritance.getFilteredAncestors(table).flatMap((ancestor) =>
    grant.getTablePolicies(ancestor).flatMap((policy) =>
      getRowFilters([policy]).map((rowFilter) => ({
        table: ancestor,
        rowFilter,
        exemptRoles: policy.exemptRoles,
        through: paths.get(ancestor) ?? [],
      })),
    ),
  );
}

function listRelevantRelationships(
  catalogue: Catalog,
  { source }: Grant,
  allowed: TablePreview[],
): Relationship[] {
  const graph = getRelationshipGraph(catalogue, source.relationships);
  const tables = new Set(allowed.map(({ table }) => table));
  for (const table of tables) {
    for (const { toTable } of graph.getOutgoing(table)) tables.add(toTable);
  }
  return graph.relationships.filter((it) => tables.has(it.fromTable) || graph.configured.has(it));
}

/** Counts one table at a time, so that a preview takes one of the source's connections. */
export function createRowCounter(
  source: DataSourceClient,
  { schema, server }: Catalog,
  signal: AbortSignal,
): RowCounter {
  const deadline = Date.now() + previewTimeoutSeconds * 1000;
  const caps = { maxRows: 1, maxBytes: megabyte, timeoutSeconds: countTimeoutSeconds };
  async function selectCount(table: string, condition = 'TRUE'): Promise<number> {
    const text = `SELECT COUNT(*) FROM ${quoteTable(schema, table, server.dialect)} WHERE ${condition}`;
    const { rows } = await source.select(text, caps, signal);
    return Number(cellToString(rows[0]?.[0] ?? null));
  }
  return async (table, condition) => {
    if (Date.now() > deadline) {
      return {
        countError: `The preview counts rows for at most ${previewTimeoutSeconds} seconds.`,
      };
    }
    try {
      const totalRowCount = await selectCount(table);
      const visibleRowCount = condition ? await selectCount(table, condition) : totalRowCount;
      return { visibleRowCount, totalRowCount };
    } catch (error) {
      // The server's message may quote a value of a row.
      if (error instanceof ServerError) return { countError: 'The database refused the query.' };
      if (error instanceof TallybusError) return { countError: error.message };
      throw error;
    }
  };
}
