import { getRowFilters } from '@tallybus/authorization/fingerprint';
import type { Grant } from '@tallybus/authorization/grant';
import { isSelfReference, type Relationship } from '@tallybus/authorization/relationships/graph';
import { FilterInheritance } from '@tallybus/authorization/relationships/inheritance';
import { hasCode } from '@tallybus/contracts/errors';
import { bindRowFilter } from '@tallybus/sql/guard/row-filter';
import type { Catalog } from '../catalog/catalog.ts';
import { createTableNameMatcher } from '../catalog/key-names.ts';
import { getRelationshipGraph } from '../catalog/relationship-graph.ts';
import {
  type BoundRelationship,
  bindRelationship,
  InheritedConditionWriter,
} from './inherited-condition.ts';
import { qualifyFilter } from './qualify-filter.ts';

/** Why a table is withheld. `detail` may name hidden columns, so only administrators get it. */
export interface Withholding {
  reason: string;
  detail?: string;
}

interface RowCondition {
  /** Undefined if every row is visible. */
  sql: string | undefined;
  subqueryCount: number;
  depth: number;
}

/** Each path to a filter is one subquery, and MySQL nests at most 63 SELECTs. */
const maxSubqueryCount = 500;
const maxDepth = 30;

/** Each table's own and inherited row filters for one user, as one SQL condition. */
export class RowConditions {
  readonly inheritance: FilterInheritance;
  readonly #catalogue: Catalog;
  readonly #grant: Grant;
  readonly #writer: InheritedConditionWriter;
  readonly #conditions = new Map<string, RowCondition | Withholding>();

  constructor(catalogue: Catalog, grant: Grant) {
    this.#catalogue = catalogue;
    this.#grant = grant;
    this.#writer = new InheritedConditionWriter(catalogue);
    const graph = getRelationshipGraph(catalogue, grant.source.relationships);
    this.inheritance = new FilterInheritance(graph, grant.tablesWithFilter);
    for (const [table, conflict] of this.inheritance.conflicts) {
      this.#conditions.set(table, describeConflict(conflict));
    }
    this.#withholdDependentsOfMissingTables();
    this.#resolveParentsFirst();
  }

  get(table: string): RowCondition | Withholding {
    return this.#conditions.get(table) ?? { sql: undefined, subqueryCount: 0, depth: 0 };
  }

  /** Whether the user sees less than all of the table's rows. */
  isRestricted(table: string): boolean {
    return this.#conditions.has(table);
  }

  /** Kahn's algorithm. Tables in a cycle are withheld already, and wait for no parent. */
  #resolveParentsFirst(): void {
    const { filteredTables, graph } = this.inheritance;
    const pendingCounts = new Map<string, number>();
    for (const table of filteredTables) {
      const references = this.inheritance.getFilteredReferences(table);
      pendingCounts.set(table, references.filter((it) => !isSelfReference(it)).length);
    }
    const ready = [...filteredTables].filter((table) => pendingCounts.get(table) === 0);
    for (const table of ready) {
      this.#conditions.getOrInsertComputed(table, () => this.#resolve(table));
      for (const { fromTable, propagates } of graph.getIncoming(table)) {
        if (!propagates || fromTable === table) continue;
        const countPendingParents = (pendingCounts.get(fromTable) ?? 0) - 1;
        pendingCounts.set(fromTable, countPendingParents);
        if (countPendingParents === 0) ready.push(fromTable);
      }
    }
  }

  #resolve(table: string): RowCondition | Withholding {
    const parents: { relationship: BoundRelationship; condition: string }[] = [];
    const selfReferences: BoundRelationship[] = [];
    let [subqueryCount, depth] = [0, 0];
    for (const reference of this.inheritance.getFilteredReferences(table)) {
      const relationship = bindRelationship(reference, this.#catalogue);
      if (!relationship) return describeMissingColumn(reference);
      if (isSelfReference(relationship)) {
        selfReferences.push(relationship);
        continue;
      }
      const parent = this.get(relationship.toTable);
      if ('reason' in parent) return parent;
      parents.push({ relationship, condition: parent.sql ?? 'TRUE' });
      subqueryCount += parent.subqueryCount + 1;
      depth = Math.max(depth, parent.depth + 1);
    }
    if (selfReferences.length > 0) [subqueryCount, depth] = [2 * subqueryCount + 3, depth + 3];
    if (subqueryCount > maxSubqueryCount || depth > maxDepth) {
      return {
        reason: `it inherits row filters through more than ${maxSubqueryCount} paths or ${maxDepth} levels`,
        detail: `Set propagateFilters to false on redundant relationships of ${table}.`,
      };
    }
    const parts = this.#bindOwnFilters(table);
    if ('reason' in parts) return parts;
    if (parents.length > 0) parts.push(this.#writer.writeParentsCondition(parents));
    let sql = parts.reduce((text, part) => `(${text}) AND (${part})`);
    if (selfReferences.length > 0) sql = this.#writer.writeHierarchyCondition(selfReferences, sql);
    return { sql, subqueryCount, depth };
  }

  #bindOwnFilters(table: string): string[] | Withholding {
    const { server, schema } = this.#catalogue;
    const { id, userName, attributes } = this.#grant.user;
    const user = { id, name: userName, attributes };
    const shifts = server.missingZones?.shifts;
    const timeContext = shifts && {
      shifts,
      table,
      findTable: (name: string) => this.#catalogue.find(name),
    };
    try {
      const conditions: string[] = [];
      const stored = this.#catalogue.find(table);
      for (const written of getRowFilters(this.#grant.getTablePolicies(table))) {
        const filter = stored ? qualifyFilter(written, stored, this.#catalogue) : written;
        if (typeof filter !== 'string') return filter;
        conditions.push(
          bindRowFilter({ filter, dialect: server.dialect, schema, user, timeContext }),
        );
      }
      return conditions;
    } catch (error) {
      if (!hasCode(error, 'invalid_request', 'sql_refused')) throw error;
      const reason = 'its row filter cannot be applied to your attributes';
      return { reason, detail: `The policy on ${table}: ${error.message}` };
    }
  }

  /** A filtered table that is gone may have been renamed, and its children would then be open. */
  #withholdDependentsOfMissingTables(): void {
    const { graph } = this.inheritance;
    const missing = this.#grant.tablesWithFilter.filter((name) => !this.#catalogue.find(name));
    if (missing.length === 0) return;
    const known = new Set(this.#grant.source.allowedTables.map((name) => name.toLowerCase()));
    const foldedMissing = new Set(missing.map((name) => name.toLowerCase()));
    const mayBeMissingTable = ({ toTable, propagates }: Relationship): boolean => {
      const name = toTable.toLowerCase();
      const isNew = !known.has(name) && !this.#grant.isReviewed(name);
      return propagates && (isNew || foldedMissing.has(name));
    };
    const isNamedAfterMissing = createTableNameMatcher(missing);
    const dependents = this.#catalogue.tables.filter(
      ({ name, columns }) =>
        graph.getOutgoing(name).some(mayBeMissingTable) ||
        columns.some((column) => isNamedAfterMissing(column.name)),
    );
    const withheld = new Set(dependents.map(({ name }) => name));
    const withholding = {
      reason: 'it may reference a table that has a row filter, but no longer exists',
      detail: `Correct or remove the policy on ${missing.slice(0, 10).join(', ')}.`,
    };
    for (const table of withheld) {
      this.#conditions.set(table, withholding);
      for (const { fromTable, propagates } of graph.getIncoming(table)) {
        if (propagates) withheld.add(fromTable);
      }
    }
  }
}

function describeConflict({ reason, from, to }: Relationship): Withholding {
  if (reason === 'cycle') {
    return {
      reason: 'it would inherit a row filter through a cycle of relationships',
      detail: `${from} -> ${to} is part of the cycle. Set propagateFilters to false on one relationship of the cycle.`,
    };
  }
  return {
    reason: 'it may inherit a row filter through an ambiguous relationship',
    detail: `${from} may reference ${to} or another table. Add the right one to relationships.`,
  };
}

function describeMissingColumn({ from, to }: Relationship): Withholding {
  return {
    reason: 'it inherits a row filter through a column that no longer exists',
    detail: `Correct or remove the relationship ${from} -> ${to}.`,
  };
}
