import type { ConfigDocument } from '@tallybus/contracts/documents';
import type { Database } from '@tallybus/store/database';
import type { Caller } from '../../auth/caller.ts';
import { requirePermission } from '../../auth/require-login.ts';
import { buildScopeCondition, getColumn } from '../../crud/read.ts';
import { documentKinds } from './kinds.ts';
import { RecordIndex } from './links.ts';
import { getDocumentKey, toDocument } from './translate.ts';

/**
 * Exports a consistent snapshot of the tenant's records, in a stable order that minimizes diffs.
 */
export function exportDocuments(database: Database, caller: Caller): Promise<ConfigDocument[]> {
  for (const { resource } of documentKinds)
    requirePermission(caller, `${resource.permission}:export`);
  return database.transaction(async (db) => {
    const recordIndex = new RecordIndex({ db, caller });
    const documents: ConfigDocument[] = [];
    for (const kind of documentKinds) {
      const { table, label } = kind.resource;
      const rows = await db
        .select()
        .from(table)
        .where(buildScopeCondition(kind.resource, caller.identity))
        .orderBy(getColumn(table, label), table.id);
      // If omitted, these fields would get a default when the document creates a record.
      const defaults = Object.keys((await kind.resource.loadDefaults?.({ db, caller })) ?? {});
      for (const row of rows) {
        const document = await toDocument(kind, row, recordIndex);
        for (const field of defaults) document[getDocumentKey(kind.resource, field)] ??= null;
        documents.push(document);
      }
    }
    return documents;
  });
}
