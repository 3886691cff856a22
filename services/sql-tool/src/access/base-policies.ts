import { getRowFilters } from '@tallybus/authorization/fingerprint';
import type { Grant } from '@tallybus/authorization/grant';
import { isSelfReference, type Relationship } from '@tallybus/authorization/relationships/graph';
import type { Table } from '@tallybus/sql/analysis/table';
import type { Catalog } from '../catalog/catalog.ts';
import type { RowConditions, Withholding } from './row-conditions.ts';

export interface BaseTables {
  /** What the view reads, and the tables whose row filters those inherit. */
  names: string[] | 'unknown';
  /** The restricted ones, whose policies also hold for the view. */
  enforced: string[];
}

/** What a view reads, through any other views. */
export function getBaseTables(table: Table, catalogue: Catalog): string[] | 'unknown' | undefined {
  if (table.kind !== 'view' && !table.reads) return undefined;
  const names = new Set([table.name]);
  for (const name of names) {
    const found = catalogue.find(name);
    if (found?.kind === 'view' && !found.reads) return 'unknown';
    for (const read of found?.reads ?? []) names.add(read);
  }
  return [...names].slice(1);
}

/** Withholds a view or partition that would bypass a base table's policy. Undefined for other tables. */
export function checkBasePolicies(
  view: Table,
  catalogue: Catalog,
  grant: Grant,
  conditions: RowConditions,
): BaseTables | Withholding | undefined {
  const bases = getBaseTables(view, catalogue);
  if (!bases) return undefined;
  if (grant.ignoresBasePolicies(view.name)) return { names: bases, enforced: [] };
  // A partition and its parent have the same relationships, so each inherits for itself.
  const inheritsAsPartition = view.kind === 'table' && conditions.isRestricted(view.name);
  const candidates =
    bases === 'unknown'
      ? new Set(grant.policies.map(({ table }) => catalogue.find(table)?.name ?? table))
      : bases;
  const restricted = [...candidates].filter(
    (name) =>
      name !== view.name &&
      (grant.getTablePolicies(name).length > 0 ||
        (!inheritsAsPartition && conditions.isRestricted(name))),
  );
  if (restricted.length === 0) return { names: bases, enforced: [] };
  const reason = 'it may show the rows of a restricted table';
  if (!grant.isReviewed(view.name)) return { reason: `${reason}, and has no policy of its own` };
  const enforcesFilters = createFilterCheck(view, grant, conditions);
  const bypassed = restricted.find(
    (name) => !enforcesFilters(name) || !enforcesHiddenColumns(view, name, grant),
  );
  if (bypassed !== undefined) {
    return {
      reason: `${reason}, whose policy it does not enforce`,
      detail: `Give ${view.name} the row filters and hidden columns of ${bypassed}, or set ignoreBasePolicies on its policy.`,
    };
  }
  const ancestors = restricted.flatMap((name) => conditions.inheritance.getFilteredAncestors(name));
  return {
    names: bases === 'unknown' ? bases : [...new Set([...bases, ...ancestors])],
    enforced: [...restricted, ...ancestors],
  };
}

/** Tests whether the view inherits, or repeats, every row filter that restricts a table. */
function createFilterCheck(
  view: Table,
  grant: Grant,
  conditions: RowConditions,
): (table: string) => boolean {
  const { inheritance } = conditions;
  const getKey = ({ fromColumns, toTable }: Relationship): string =>
    `${String(fromColumns).toLowerCase()}\0${toTable}`;
  const ancestors = new Set(inheritance.getPathRelationships(view.name).map((it) => it.toTable));
  const viewReferences = new Set(inheritance.getFilteredReferences(view.name).map(getKey));
  const viewFilters = getRowFilters(grant.getTablePolicies(view.name));

  return function enforcesFilters(table: string): boolean {
    if ('reason' in conditions.get(table)) return false;
    if (ancestors.has(table)) return true;
    const references = inheritance.getFilteredReferences(table);
    const byParent = Map.groupBy(references, ({ toTable }) => toTable);
    return (
      getRowFilters(grant.getTablePolicies(table)).every((it) => viewFilters.includes(it)) &&
      references.every(
        (reference) =>
          viewReferences.has(getKey(reference)) ||
          // One column of the view cannot stand for two references to the same parent.
          (byParent.get(reference.toTable)?.length === 1 &&
            !isSelfReference(reference) &&
            enforcesFilters(reference.toTable)),
      )
    );
  };
}

/** A view may rename a hidden column, so its policy must hide one, and every one of the same name. */
function enforcesHiddenColumns(view: Table, table: string, grant: Grant): boolean {
  const listHidden = (name: string): Set<string> =>
    new Set(
      grant.getTablePolicies(name).flatMap((it) => it.hiddenColumns.map((c) => c.toLowerCase())),
    );
  const [hiddenInBase, hiddenInView] = [listHidden(table), listHidden(view.name)];
  if (hiddenInBase.size === 0) return true;
  const exposed = hiddenInBase.difference(hiddenInView);
  return hiddenInView.size > 0 && !view.columns.some(({ name }) => exposed.has(name.toLowerCase()));
}
