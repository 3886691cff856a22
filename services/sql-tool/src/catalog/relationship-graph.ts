import { RelationshipGraph } from '@tallybus/authorization/relationships/graph';
import type { RelationshipSetting } from '@tallybus/contracts/data-access';
import type { CatalogReferences } from '@tallybus/store/tables/source-references';
import type { Catalog } from './catalog.ts';
import { inferReferences } from './infer-references.ts';

const references = new WeakMap<Catalog, CatalogReferences>();
const graphs = new WeakMap<Catalog, WeakMap<RelationshipSetting[], RelationshipGraph>>();

export function getCatalogueReferences(catalogue: Catalog): CatalogReferences {
  return references.getOrInsertComputed(catalogue, () => ({
    tables: catalogue.tables.map(({ name }) => name),
    views: catalogue.tables.filter(({ kind }) => kind === 'view').map(({ name }) => name),
    references: inferReferences(catalogue.tables),
  }));
}

/** Built once for each catalogue and version of the source, and shared by all users. */
export function getRelationshipGraph(
  catalogue: Catalog,
  settings: RelationshipSetting[],
): RelationshipGraph {
  return graphs
    .getOrInsert(catalogue, new WeakMap())
    .getOrInsertComputed(
      settings,
      () => new RelationshipGraph(getCatalogueReferences(catalogue), settings),
    );
}
