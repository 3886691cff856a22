import type { SourceConnection } from '@tallybus/contracts/sql-admin';
import type { Catalog } from '../catalog/catalog.ts';
import { listCredentialColumns } from '../catalog/sensitive-columns.ts';

/** The allowed tables' credential columns that no user can read, as `table.column`. */
export function listHiddenCredentials(
  catalogue: Catalog,
  { allowedTables, allowedCredentialColumns = [] }: SourceConnection,
): string[] {
  const allowed = new Set(allowedCredentialColumns.map((name) => name.toLowerCase()));
  return allowedTables
    .flatMap((name) => catalogue.find(name) ?? [])
    .flatMap((table) => listCredentialColumns(table).map((column) => `${table.name}.${column}`))
    .filter((name) => !allowed.has(name.toLowerCase()));
}
