import type { ResolvedRelationship } from '@tallybus/contracts/policy-preview';
import { mysqlTable } from 'drizzle-orm/mysql-core';
import { exactText, jsonText, reference, tenantId } from '../columns.ts';

/** `fromTable.fromColumns` references `toTable.toColumns`. */
export interface Reference {
  fromTable: string;
  fromColumns: string[];
  toTable: string;
  toColumns: string[];
  origin: ResolvedRelationship['origin'];
}

/** What a catalogue contributes to the graph: its table names, foreign keys and inferences. */
export interface CatalogReferences {
  tables: string[];
  /** Those of `tables` that are views. */
  views?: string[];
  references: Reference[];
}

/** From each source's last catalogue, so that a stored result is checked without its database. */
export const sourceReferences = mysqlTable('source_references', {
  dataSourceId: reference().primaryKey(),
  tenantId: tenantId(),
  /** SHA-256 of `content`. */
  digest: exactText({ length: 64 }).notNull(),
  content: jsonText().$type<CatalogReferences>().notNull(),
});
