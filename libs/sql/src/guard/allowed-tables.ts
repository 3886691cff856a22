import { TallybusError } from '@tallybus/contracts/errors';
import type { ForeignKey } from '../analysis/table.ts';
import { type Dialect, quoteIdentifier } from '../dialects/quoting.ts';
import { dialects } from '../dialects/registry.ts';
import { limits } from '../parser/limits.ts';
import { createExcerpt, createRefusal } from '../parser/refusal.ts';
import type { QueryAnalysis, TableName } from '../parser/syntax.ts';
import type { MissingZones } from './zone-calls.ts';

export interface GuardedColumn {
  name: string;
  /** As the catalog gives it: `decimal(12,2)`, `timestamp with time zone`. */
  type: string;
  /** Of a text column. On MySQL, comparing two without it costs a query its exemption from the barrier. */
  collation?: string | undefined;
  /** Trusted SQL that is shown in place of the stored value. It must not be able to fail. */
  expression?: string | undefined;
}

export interface GuardedTable {
  name: string;
  /** The visible columns only, in the table's order. */
  columns: readonly GuardedColumn[];
  primaryKey?: readonly string[] | undefined;
  uniqueKeys?: readonly (readonly string[])[] | undefined;
  /** Declared, inferred and configured relationships. */
  foreignKeys?: readonly ForeignKey[] | undefined;
  hidesColumns: boolean;
  /** SQL from `bindRowFilter`. */
  rowFilter?: string | undefined;
}

export interface Access {
  dialect: Dialect;
  schema: string;
  /** The allowed tables by real name. Do not change a map after passing it: it is indexed once. */
  tables: ReadonlyMap<string, GuardedTable>;
  /** MySQL's `lower_case_table_names`. PostgreSQL always folds unquoted names and no others. */
  foldsTableCase: boolean;
  missingZones?: MissingZones | undefined;
}

/** The table behind each name in FROM that is not one of the query's own CTEs. */
export type TablesRead = ReadonlyMap<TableName, GuardedTable>;

const namesInAdvice = 30;
const caseIndexes = new WeakMap<Access['tables'], Map<string, GuardedTable>>();

export function resolveTables(analysis: QueryAnalysis, access: Access): TablesRead {
  if (analysis.tables.length > limits.tables) {
    throw createRefusal(`The query names tables more than ${limits.tables} times. Split it.`);
  }
  const read = new Map<TableName, GuardedTable>();
  for (const reference of analysis.tables) {
    if (isCteReference(reference, access.dialect)) continue;
    const table = isOwnSchema(reference.schema, access) && findTable(reference.name, access);
    if (!table) throw createTableNotAllowedError(reference, access);
    read.set(reference, table);
  }
  return read;
}

export function isCteReference(reference: TableName, dialect: Dialect): boolean {
  if (reference.schema !== undefined) return false;
  const name = dialects[dialect].hasCaseSensitiveNames
    ? reference.name
    : reference.name.toLowerCase();
  for (let scope = reference.scope; scope; scope = scope.outer) {
    if ((scope.names.get(name) ?? Infinity) <= reference.start) return true;
  }
  return false;
}

function foldsCase({ dialect, foldsTableCase }: Access): boolean {
  return foldsTableCase && !dialects[dialect].hasCaseSensitiveNames;
}

function isOwnSchema(schema: string | undefined, access: Access): boolean {
  if (schema === undefined || schema === access.schema) return true;
  return foldsCase(access) && schema.toLowerCase() === access.schema.toLowerCase();
}

function findTable(name: string, access: Access): GuardedTable | undefined {
  const exact = access.tables.get(name);
  if (exact || !foldsCase(access)) return exact;
  return access.tables.get(name.toLowerCase()) ?? getCaseIndex(access).get(name.toLowerCase());
}

function getCaseIndex({ tables }: Access): Map<string, GuardedTable> {
  let index = caseIndexes.get(tables);
  if (!index) {
    index = new Map([...tables.values()].map((table) => [table.name.toLowerCase(), table]));
    caseIndexes.set(tables, index);
  }
  return index;
}

/** Returns the same error whether or not the table exists. */
function createTableNotAllowedError({ schema, name }: TableName, access: Access): TallybusError {
  const written = createExcerpt(schema === undefined ? name : `${schema}.${name}`);
  const advice = getTableAdvice(name.toLowerCase(), access);
  return new TallybusError('table_not_allowed', `The table ${written} is not allowed. ${advice}`);
}

function getTableAdvice(name: string, access: Access): string {
  const index = getCaseIndex(access);
  const sameName = index.get(name);
  if (sameName) return `Did you mean ${quoteIdentifier(sameName.name, access.dialect)}?`;
  if (index.size === 0) return 'No table is allowed.';
  const stem = name.slice(0, Math.max(4, name.length - 3));
  const alike: string[] = [];
  const others: string[] = [];
  for (const [folded, table] of index) {
    (folded.includes(stem) || stem.includes(folded) ? alike : others).push(table.name);
  }
  const shown = [...alike, ...others].slice(0, namesInAdvice);
  const more = index.size > shown.length ? `, and ${index.size - shown.length} more` : '';
  return `Allowed tables: ${shown.join(', ')}${more}.`;
}
