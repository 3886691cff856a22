import type { Relationship } from '@tallybus/authorization/relationships/graph';
import type { TableColumn } from '@tallybus/sql/analysis/table';
import { quoteIdentifier, quoteTable } from '@tallybus/sql/dialects/quoting';
import { dialects } from '@tallybus/sql/dialects/registry';
import type { Catalog } from '../catalog/catalog.ts';
import { getTypeFamily } from '../catalog/type-family.ts';

const sentinelsByTypeFamily: Partial<Record<string, string>> = { number: '0, -1', text: "'', '0'" };

/** A relationship with the catalogue's columns for its names. */
export interface BoundRelationship extends Relationship {
  columnPairs: { child: TableColumn; parent: TableColumn }[];
}

/** Undefined if a table or a column does not exist, or the two lists differ in length. */
export function bindRelationship(
  relationship: Relationship,
  catalogue: Catalog,
): BoundRelationship | undefined {
  const findColumn = (table: string, name = ''): TableColumn | undefined => {
    const columns = catalogue.find(table)?.columns ?? [];
    const exact = columns.find((column) => column.name === name);
    return exact ?? columns.find((column) => column.name.toLowerCase() === name.toLowerCase());
  };
  const { fromTable, fromColumns, toTable, toColumns } = relationship;
  const columnPairs = fromColumns.flatMap((name, index) => {
    const [child, parent] = [findColumn(fromTable, name), findColumn(toTable, toColumns[index])];
    return child && parent ? { child, parent } : [];
  });
  const isComplete = [fromColumns, toColumns].every(({ length }) => length === columnPairs.length);
  return isComplete ? { ...relationship, columnPairs } : undefined;
}

/**
 * Writes the conditions by which a table inherits row filters. Tables keep their own names, with no
 * alias, since a filter may qualify its columns. EXISTS, unlike IN, lets every server look up one
 * parent by its key.
 */
export class InheritedConditionWriter {
  readonly #catalogue: Catalog;

  constructor(catalogue: Catalog) {
    this.#catalogue = catalogue;
  }

  /** At least one of the references is not NULL, and each such one has a visible parent. */
  writeParentsCondition(parents: { relationship: BoundRelationship; condition: string }[]): string {
    const tests = parents.map(({ relationship, condition }) => {
      const [child, parent] = [
        this.#quote(relationship.fromTable),
        this.#quote(relationship.toTable),
      ];
      const match = this.#writeMatch(relationship, child, parent);
      return {
        isNull: this.#writeIsNull(relationship, child),
        hasParent: `EXISTS (SELECT 1 FROM ${parent} WHERE ${match} AND (${condition}))`,
      };
    });
    const [first, second] = tests;
    if (first && !second) return first.hasParent;
    const isOrphan = tests.map(({ isNull }) => `(${isNull})`).join(' AND ');
    // Unlike join(), a template shares the parents' text instead of copying it for each table.
    return tests.reduce(
      (text, { isNull, hasParent }) => `${text} AND (${isNull} OR ${hasParent})`,
      `NOT (${isOrphan})`,
    );
  }

  /** Also hides each row whose self-references lead to a hidden or missing row. NULL is a root. */
  writeHierarchyCondition(relationships: BoundRelationship[], condition: string): string {
    const table = this.#quote(relationships[0]?.fromTable ?? '');
    const keys = [
      ...new Set(relationships.flatMap((it) => it.columnPairs.map(({ parent }) => parent.name))),
    ];
    const keyList = keys.map((name) => this.#qualify(table, name)).join(', ');
    const hasParents = relationships.map((relationship) => {
      const match = this.#writeMatch(relationship, table, 'parent_row');
      const isNull = this.#writeIsNull(relationship, table);
      return `(${isNull} OR EXISTS (SELECT 1 FROM ${table} parent_row WHERE ${match}))`;
    });
    const isValid = `(${condition}) AND ${hasParents.join(' AND ')}`;
    const matches = relationships.map((it) => this.#writeMatch(it, table, 'hidden_rows'));
    const hiddenRows = `WITH RECURSIVE hidden_rows AS (SELECT ${keyList} FROM ${table} WHERE (${isValid}) IS NOT TRUE UNION SELECT ${keyList} FROM ${table} JOIN hidden_rows ON ${matches.join(' OR ')}) SELECT * FROM hidden_rows`;
    return `${isValid} AND NOT EXISTS (SELECT 1 FROM (${hiddenRows}) hidden_rows WHERE ${matches.join(' OR ')})`;
  }

  /** Without a foreign key, 0, -1 and empty text also mean "none", unless a parent has that key. */
  #writeIsNull(relationship: BoundRelationship, table: string): string {
    const { columnPairs, origin, toTable } = relationship;
    const tests = columnPairs.map(({ child }) => `${this.#qualify(table, child.name)} IS NULL`);
    const sentinelTests = columnPairs.flatMap(({ child }) => {
      const sentinels = sentinelsByTypeFamily[getTypeFamily(child)];
      return sentinels ? `${this.#qualify(table, child.name)} IN (${sentinels})` : [];
    });
    if (origin !== 'foreign_key' && sentinelTests.length > 0) {
      const match = this.#writeMatch(relationship, table, 'parent_row');
      const parents = `SELECT 1 FROM ${this.#quote(toTable)} parent_row WHERE ${match}`;
      tests.push(`((${sentinelTests.join(' OR ')}) AND NOT EXISTS (${parents}))`);
    }
    return tests.join(' OR ');
  }

  #writeMatch({ columnPairs }: BoundRelationship, childTable: string, parentTable: string): string {
    const equalities = columnPairs.map(({ child, parent }) => {
      const key = this.#qualify(parentTable, parent.name);
      const reference = this.#qualify(childTable, child.name);
      if (dialects[this.#catalogue.server.dialect].castsMismatchedKeys) {
        const isComparable = getTypeFamily(child) === getTypeFamily(parent);
        return isComparable ? `${key} = ${reference}` : `${key}::text = ${reference}::text`;
      }
      return `${key} = ${reference}${writeCollate(child, parent)}`;
    });
    return equalities.join(' AND ');
  }

  #quote(table: string): string {
    return quoteTable(this.#catalogue.schema, table, this.#catalogue.server.dialect);
  }

  #qualify(table: string, column: string): string {
    return `${table}.${quoteIdentifier(column, this.#catalogue.server.dialect)}`;
  }
}

/** MySQL refuses to compare two collations of one character set. */
function writeCollate(child: TableColumn, parent: TableColumn): string {
  const [childCharset, parentCharset] = [child, parent].map((it) => it.collation?.split('_')[0]);
  const isMixed = childCharset === parentCharset && child.collation !== parent.collation;
  return isMixed ? ` COLLATE ${parent.collation}` : '';
}
