import { isDeepStrictEqual } from 'node:util';
import { TallybusError } from '@tallybus/contracts/errors';
import { describeChanges } from '@tallybus/store/audit-changes';
import type { TenantTable } from '@tallybus/store/configuration';
import { serverErrorCode } from '@tallybus/store/database';
import { checkRevision, incrementRevision } from '@tallybus/store/record-revision';
import { eq } from 'drizzle-orm';
import { auditChange, type Change } from './change.ts';
import { prepareColumns } from './prepare-columns.ts';
import { findRecord } from './read.ts';
import { rejectIfReferenced } from './references.ts';
import type { Resource, RowOf, Values } from './resource.ts';
import { getColumnFields } from './view.ts';

type Row = RowOf<TenantTable>;

/** Validates and inserts a record, and returns its id. The caller checks the permission. */
export async function createRecord(
  change: Change,
  resource: Resource,
  input: Values,
): Promise<string> {
  const body = { ...(await resource.loadDefaults?.(change)), ...input };
  const { columns, saving } = await prepareColumns(change, resource, { body });
  const replacedId = await resource.findReplaced?.(columns, change);
  if (replacedId !== undefined) {
    await updateRecord(change, resource, { id: replacedId, body });
    return replacedId;
  }
  const { tenantId, userId } = change.caller.identity;
  const [{ insertId }] = await change.db
    .insert(resource.table)
    .values({ ...columns, tenantId, ...(resource.owned && { userId }) })
    .catch(createDuplicateKeyHandler(resource, columns));
  const id = String(insertId);
  await resource.afterSave?.(id, saving);
  await auditRecordChange(change, resource, 'create', { after: { ...columns, id } });
  return id;
}

/**
 * Null and absent fields are unchanged, and those in `clear` are reset to their defaults. Returns
 * the changed columns; a no-op writes nothing. Throws `conflict` if `revision` is stale.
 */
export async function updateRecord(
  change: Change,
  resource: Resource,
  edit: { id: string; body: Values; clear?: string[]; revision?: number | null },
): Promise<string[]> {
  const { id } = edit;
  // A tenant's changes are serialized already, but a user's own are not.
  const lock = { forUpdate: resource.owned };
  const existing = await findRecord(change.db, resource, change.caller.identity, id, lock);
  checkRevision(resource.name, { recordRevision: Number(existing.recordRevision) }, edit.revision);
  const { columns, saving } = await prepareColumns(change, resource, { ...edit, existing });
  const changes = Object.entries(columns).filter(
    ([name, value]) => value !== undefined && !isDeepStrictEqual(value, existing[name]),
  );
  if (changes.length === 0) return [];
  await change.db
    .update(resource.table)
    .set({ ...Object.fromEntries(changes), ...incrementRevision(resource.table) })
    .where(eq(resource.table.id, id))
    .catch(createDuplicateKeyHandler(resource, columns));
  const edited = { ...existing, ...Object.fromEntries(changes) };
  await rejectIfReferenced(change, resource, existing, edited);
  await resource.afterSave?.(id, saving);
  const changed = changes.map(([name]) => name);
  await auditRecordChange(change, resource, 'update', { before: existing, after: edited, changed });
  return changed;
}

/** The record as a create, or with `id` an edit, would leave it. Nothing is written. */
export async function draftRecord<Table extends TenantTable>(
  change: Change,
  resource: Resource & { table: Table },
  { id, body, clear }: { id?: string; body: Values; clear?: string[] },
): Promise<RowOf<Table>> {
  const { db, caller } = change;
  const existing = id === undefined ? id : await findRecord(db, resource, caller.identity, id);
  const { columns } = await prepareColumns(change, resource, { body, clear, existing });
  return { ...existing, ...columns } as RowOf<Table>;
}

/** Removes all of the records, or none. */
export async function removeRecords(
  change: Change,
  resource: Resource,
  ids: string[],
): Promise<void> {
  const rows: Row[] = [];
  for (const id of new Set(ids)) {
    const row = await findRecord(change.db, resource, change.caller.identity, id);
    await rejectIfReferenced(change, resource, row);
    rows.push(row);
  }
  await resource.beforeRemove?.(rows, change);
  for (const row of rows) {
    await change.db.delete(resource.table).where(eq(resource.table.id, row.id));
    await auditRecordChange(change, resource, 'remove', { before: row });
  }
  await resource.afterRemove?.(rows, change);
}

function createDuplicateKeyHandler(
  { name, label }: Resource,
  columns: Values,
): (error: unknown) => never {
  return (error) => {
    if (serverErrorCode(error) !== 'ER_DUP_ENTRY') throw error;
    throw new TallybusError('conflict', `The ${name} "${columns[label]}" already exists.`);
  };
}

async function auditRecordChange(
  change: Change,
  resource: Resource,
  verb: string,
  { before, after, changed }: { before?: Row; after?: Row; changed?: string[] },
): Promise<void> {
  const { name, label, owned, visibleTo } = resource;
  const row = after ?? before;
  if (owned || !row) return;
  // A secret is never stored under its field's name.
  const fields = getColumnFields(resource).filter((field) => changed?.includes(field) ?? true);
  // Readers of the audit log may lack access to a record that only some users can see.
  const changes = visibleTo ? {} : describeChanges(fields, before, after);
  const detail = { name: String(row[label]).slice(0, 200), changed, changes };
  await auditChange(change, { thing: name, verb, id: row.id, detail });
}
