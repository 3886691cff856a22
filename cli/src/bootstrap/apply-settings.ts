import { isDeepStrictEqual } from 'node:util';
import { hashPassword, verifyPassword } from '@tallybus/store/passwords';
import { appliedSettings } from '@tallybus/store/tables/applied-settings';
import { eq, type SQL } from 'drizzle-orm';
import {
  findRecord,
  insertRecord,
  listAuditedEdits,
  type RecordKind,
  type Row,
  updateRecord,
  type Values,
  type Writer,
} from './records.ts';

/** What a group of settings says about one record. */
export interface RecordSettings {
  /** The key in `applied_settings`. */
  name: string;
  kind: RecordKind;
  /** Finds the record if no earlier startup stored its id. */
  lookup: SQL;
  /** Further columns of a new record. */
  initialValues: Values;
  /** Written together with `secret`, so that a secret is never sent to another address. */
  address: Values;
  secret: { column: string; value: string | undefined };
  /** Each is written by itself. An undefined value is not set. */
  values: Values;
}

export type AppliedSettings = typeof appliedSettings.$inferSelect;

export async function loadAppliedSettings(
  { db }: Writer,
  name: string,
): Promise<AppliedSettings | undefined> {
  const [applied] = await db.select().from(appliedSettings).where(eq(appliedSettings.name, name));
  return applied;
}

export async function saveAppliedSettings({ db }: Writer, applied: AppliedSettings): Promise<void> {
  await db.insert(appliedSettings).values(applied).onDuplicateKeyUpdate({ set: applied });
}

/**
 * Writes only the settings that differ from the previous startup's, so that an edit, a rename or a
 * deletion through the API outlasts a restart. `isNew` is true if the settings first took effect.
 */
export async function applySettings(
  writer: Writer,
  settings: RecordSettings,
): Promise<{ id: string | undefined; isNew: boolean }> {
  const { name, kind, lookup, address, secret } = settings;
  const applied = await loadAppliedSettings(writer, name);
  const values = Object.fromEntries(
    Object.entries({ ...address, ...settings.values }).filter(([, value]) => value !== undefined),
  );
  const current = applied && (await findRecord(writer, kind, eq(kind.table.id, applied.recordId)));
  const changed = await listChangedSettings(values, secret, applied);
  if (applied && !current && changed.length === 0) return { id: undefined, isNew: false };

  const record = current ?? (await findRecord(writer, kind, lookup));
  const sealed = secret.value === undefined ? null : writer.secrets.seal(secret.value);
  const columns = { ...values, [secret.column]: sealed, trusted: true };
  const id =
    record?.id ?? (await insertRecord(writer, kind, { ...settings.initialValues, ...columns }));
  let isNew = !record;
  if (record) {
    const edited = applied ? [] : await listEditsSinceStartup(writer, kind, id);
    const fields = current || !applied ? changed : Object.keys(columns);
    const selected = selectColumns(writer, settings, record, { columns, fields, edited });
    isNew = (await updateRecord(writer, kind, record, selected)) && !current;
  }
  if (changed.length > 0) {
    const secretHash = secret.value ? await hashPassword(secret.value) : null;
    const fields = { ...applied?.fields, ...values, [secret.column]: secretHash };
    await saveAppliedSettings(writer, { name, recordId: id, fields });
  }
  return { id, isNew };
}

async function listChangedSettings(
  values: Values,
  { column, value }: RecordSettings['secret'],
  applied: AppliedSettings | undefined,
): Promise<string[]> {
  if (!applied) return [...Object.keys(values), column];
  const secretHash = applied.fields[column];
  const isSameSecret =
    value && typeof secretHash === 'string'
      ? await verifyPassword(value, secretHash)
      : !value && !secretHash;
  return Object.keys(values)
    .filter((field) => !isDeepStrictEqual(values[field], applied.fields[field]))
    .concat(isSameSecret ? [] : column);
}

/**
 * Earlier releases stored no applied settings, so only the audit log shows which fields were
 * edited. They did not audit the records that startup created.
 */
async function listEditsSinceStartup(
  writer: Writer,
  kind: RecordKind,
  id: string,
): Promise<string[]> {
  const { isCreationAudited, fields } = await listAuditedEdits(writer, kind, id);
  return isCreationAudited ? [] : fields;
}

function selectColumns(
  { secrets }: Writer,
  { address, secret }: RecordSettings,
  record: Row,
  { columns, fields, edited }: { columns: Values; fields: string[]; edited: string[] },
): Values {
  const connection = [...Object.keys(address), secret.column, 'trusted'];
  const expandGroup = (names: string[]): string[] =>
    names.flatMap((field) => (connection.includes(field) ? connection : field));
  const selected = new Set(expandGroup(fields)).difference(new Set(expandGroup(edited)));
  const stored = record[secret.column];
  if (typeof stored === 'string' && secrets.getKey(stored)) {
    // Sealing never gives the same text twice, so the same secret would count as a change.
    if (secrets.open(stored) === secret.value) selected.delete(secret.column);
  } else if (stored && Object.keys(address).every((field) => address[field] === record[field])) {
    // TALLYBUS_SECRET_KEY was replaced, and the settings hold the only usable copy.
    selected.add(secret.column);
  }
  return Object.fromEntries([...selected].map((field) => [field, columns[field]]));
}
