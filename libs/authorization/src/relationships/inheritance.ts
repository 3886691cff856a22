import { isSelfReference, type Relationship, type RelationshipGraph } from './graph.ts';

/** Which tables inherit row filters from which, for one user. Linear in the graph's size. */
export class FilterInheritance {
  readonly graph: RelationshipGraph;
  /** The tables with a row filter of their own, and all that reference one, at any distance. */
  readonly filteredTables = new Set<string>();
  /** For each table that cannot be filtered, the ambiguous or cyclic relationship that is the cause. */
  readonly conflicts = new Map<string, Relationship>();
  readonly #rootTables: Set<string>;

  /** `tablesWithFilter` are those with a row filter that applies to the user, in any letter case. */
  constructor(graph: RelationshipGraph, tablesWithFilter: string[]) {
    this.graph = graph;
    this.#rootTables = new Set(tablesWithFilter.flatMap((name) => graph.findTables(name)));
    for (const table of this.#rootTables) this.filteredTables.add(table);
    for (const table of this.filteredTables) {
      for (const relationship of graph.getIncoming(table)) {
        const { fromTable, propagates, reason } = relationship;
        const isConflict = reason === 'ambiguous' || reason === 'cycle';
        if (isConflict) this.conflicts.getOrInsert(fromTable, relationship);
        if (isConflict || propagates) this.filteredTables.add(fromTable);
      }
    }
    for (const [table, cause] of this.conflicts) {
      for (const { fromTable, propagates } of graph.getIncoming(table)) {
        if (propagates) this.conflicts.getOrInsert(fromTable, cause);
      }
    }
  }

  /** The relationships through which the table inherits directly. */
  getFilteredReferences(table: string): Relationship[] {
    return this.graph
      .getOutgoing(table)
      .filter(({ propagates, toTable }) => propagates && this.filteredTables.has(toTable));
  }

  /** Every relationship on a path from the table to a row filter, breadth first. */
  getPathRelationships(table: string): Relationship[] {
    const relationships: Relationship[] = [];
    const tables = new Set([table]);
    for (const name of tables) {
      for (const relationship of this.getFilteredReferences(name)) {
        relationships.push(relationship);
        tables.add(relationship.toTable);
      }
    }
    return relationships;
  }

  /** The other tables whose own row filters restrict this one. */
  getFilteredAncestors(table: string): string[] {
    const parents = this.getPathRelationships(table)
      .filter((relationship) => !isSelfReference(relationship))
      .map(({ toTable }) => toTable);
    return [...new Set(parents)].filter((name) => this.#rootTables.has(name));
  }
}
