import type { AccessSnapshot, InheritanceSnapshot, Policy } from '@tallybus/contracts/data-access';
import type { Configuration } from '@tallybus/store/configuration';
import { createFingerprint, findBaseTables, hash, isAccessPreserved } from '../fingerprint.ts';
import type { Grant } from '../grant.ts';
import { getRelationshipId, type RelationshipGraph } from './graph.ts';
import { FilterInheritance } from './inheritance.ts';
import { loadStoredGraph } from './stored-references.ts';

/** Undefined if the table inherits nothing. */
export function snapshotInheritance(
  inheritance: FilterInheritance,
  grant: Grant,
  { name, kind }: { name: string; kind: 'table' | 'view' },
): InheritanceSnapshot | undefined {
  const relationships = hashRelationships(inheritance, name);
  if (relationships.length === 0) return undefined;
  const filters = inheritance
    .getFilteredAncestors(name)
    .map((ancestor) => [
      hash(ancestor),
      createFingerprint(getFilters(grant, ancestor), grant.user),
    ]);
  return { kind, relationships, filters: Object.fromEntries(filters) };
}

/**
 * Checks snapshots against the filters that their tables inherit now. It reads each source's stored
 * graph at most once, and only for a user with a row filter.
 */
export class InheritanceChecker {
  readonly #configuration: Configuration;
  readonly #graphs = new Map<string, Promise<RelationshipGraph | undefined>>();

  constructor(configuration: Configuration) {
    this.#configuration = configuration;
  }

  /** Whether the table inherits no filter that hides what was visible under the snapshot. */
  async isPreserved(grant: Grant, stamp: AccessSnapshot): Promise<boolean> {
    const { source, tablesWithFilter } = grant;
    if (tablesWithFilter.length === 0) return true;
    const graph = await this.#graphs.getOrInsertComputed(source.id, () =>
      loadStoredGraph(this.#configuration, source),
    );
    // Until the catalog has been read, any other table may be a parent.
    if (!graph)
      return tablesWithFilter.every((it) => it.toLowerCase() === stamp.table.toLowerCase());
    const inheritance = inheritances
      .getOrInsert(grant, new WeakMap())
      .getOrInsertComputed(graph, () => new FilterInheritance(graph, tablesWithFilter));
    return isInheritancePreserved(inheritance, grant, stamp);
  }
}

const inheritances = new WeakMap<Grant, WeakMap<RelationshipGraph, FilterInheritance>>();

function isInheritancePreserved(
  inheritance: FilterInheritance,
  grant: Grant,
  { table, fingerprint, inherited }: AccessSnapshot,
): boolean {
  if (inheritance.conflicts.has(table)) return false;
  // Partitions inherit alike.
  const dependsOnBaseTables = !grant.ignoresBasePolicies(table) && inherited?.kind !== 'table';
  if (dependsOnBaseTables && bypassesBaseFilter(inheritance, table, fingerprint)) return false;
  const known = new Set(inherited?.relationships);
  return (
    hashRelationships(inheritance, table).every((id) => known.has(id)) &&
    inheritance.getFilteredAncestors(table).every((ancestor) => {
      const before = inherited?.filters[hash(ancestor)];
      return (
        before !== undefined && isAccessPreserved(getFilters(grant, ancestor), grant.user, before)
      );
    })
  );
}

/** Whether a base table of the view is filtered now, and the view did not enforce its filters. */
function bypassesBaseFilter(
  { graph, filteredTables }: FilterInheritance,
  table: string,
  fingerprint: string,
): boolean {
  const bases = findBaseTables(filteredTables, fingerprint);
  // Release 0.1.0 recorded no base tables for a view with a policy.
  if (!bases) return graph.views.has(table) && filteredTables.values().some((it) => it !== table);
  // If they are unknown, the grant has compared every policy.
  return bases.isKnown && bases.tables.some(({ enforced }) => enforced === undefined);
}

function hashRelationships(inheritance: FilterInheritance, table: string): string[] {
  return inheritance.getPathRelationships(table).map((it) => hash(getRelationshipId(it)));
}

/** A parent's hidden columns do not restrict its children. */
function getFilters(grant: Grant, table: string): Policy[] {
  return grant.getTablePolicies(table).map((policy) => ({ ...policy, hiddenColumns: [] }));
}
