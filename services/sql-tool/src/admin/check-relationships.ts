import type { RelationshipSetting } from '@tallybus/contracts/data-access';
import { TallybusError } from '@tallybus/contracts/errors';
import { bindRelationship } from '../access/inherited-condition.ts';
import type { Catalog } from '../catalog/catalog.ts';
import { getRelationshipGraph } from '../catalog/relationship-graph.ts';

/** Refuses a configured relationship that names what does not exist. */
export function checkRelationships(settings: RelationshipSetting[], catalogue: Catalog): void {
  for (const relationship of getRelationshipGraph(catalogue, settings).relationships) {
    if (relationship.origin !== 'configured' || bindRelationship(relationship, catalogue)) continue;
    const { from, to, fromTable, fromColumns, toTable, toColumns } = relationship;
    const cause =
      describeUnknownName(catalogue, fromTable, fromColumns) ??
      describeUnknownName(catalogue, toTable, toColumns) ??
      `"from" has ${fromColumns.length} columns, and "to" has ${toColumns.length}.`;
    const message = `The relationship ${from} -> ${to} is not valid. ${cause}`;
    throw new TallybusError('invalid_request', message);
  }
}

function describeUnknownName(
  catalogue: Catalog,
  table: string,
  columns: string[],
): string | undefined {
  const names = catalogue.find(table)?.columns.map(({ name }) => name);
  if (!names) return `The data source has no table ${table}.`;
  const known = new Set(names.map((name) => name.toLowerCase()));
  const unknown = columns.find((name) => !known.has(name.toLowerCase()));
  if (unknown === undefined) return undefined;
  return `${table} has no column ${unknown}. Its columns are ${names.join(', ')}.`;
}
