import { isDeepStrictEqual } from 'node:util';
import { defaultTenantId as tenantId } from '@tallybus/contracts/identity';
import { writeAudit } from '@tallybus/store/audit';
import { describeChanges } from '@tallybus/store/audit-changes';
import type { TenantTable } from '@tallybus/store/configuration';
import type { Database } from '@tallybus/store/database';
import { incrementRevision } from '@tallybus/store/record-revision';
import type { Secrets } from '@tallybus/store/secrets';
import { agents } from '@tallybus/store/tables/agents';
import { auditEntries } from '@tallybus/store/tables/audit';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { models } from '@tallybus/store/tables/models';
import { and, eq, like, type SQL } from 'drizzle-orm';
import type { MySqlColumn } from 'drizzle-orm/mysql-core';

/** An open change of the default tenant's configuration. */
export interface Writer {
  db: Database;
  secrets: Secrets;
}

export type Values = Record<string, unknown>;
export type Row = Values & { id: string };

/** A kind of record that startup writes. */
export interface RecordKind {
  /** Its name in the audit log. */
  name: string;
  table: TenantTable & { recordRevision: MySqlColumn };
  label: string;
}

export const sourceKind: RecordKind = { name: 'datasource', table: dataSources, label: 'name' };
export const modelKind: RecordKind = { name: 'model', table: models, label: 'modelName' };
export const agentKind: RecordKind = { name: 'agent', table: agents, label: 'agentName' };

/** The default tenant's oldest record that matches `where`. */
export async function findRecord(
  { db }: Writer,
  { table }: RecordKind,
  where: SQL,
): Promise<Row | undefined> {
  const [row] = await db
    .select()
    .from(table)
    .where(and(eq(table.tenantId, tenantId), where))
    .orderBy(table.id)
    .limit(1);
  return row as Row | undefined;
}

export async function insertRecord(
  writer: Writer,
  kind: RecordKind,
  values: Values,
): Promise<string> {
  const [{ insertId }] = await writer.db.insert(kind.table).values({ ...values, tenantId });
  const row = { ...values, id: String(insertId) };
  const changes = describeChanges(omitSecrets(Object.keys(values)), undefined, row);
  await auditRecord(writer, kind, 'create', row, { changes });
  return row.id;
}

/** Returns false, and writes nothing, if the record already has these values. */
export async function updateRecord(
  writer: Writer,
  kind: RecordKind,
  row: Row,
  values: Values,
): Promise<boolean> {
  const { table } = kind;
  const changed = Object.keys(values).filter((name) => !isDeepStrictEqual(values[name], row[name]));
  if (changed.length === 0) return false;
  // The list of agents is ordered by `updateTime`, which is for people's changes.
  const unchangedTime = kind === agentKind && { updateTime: row.updateTime };
  await writer.db
    .update(table)
    .set({ ...values, ...unchangedTime, ...incrementRevision(table) })
    .where(eq(table.id, row.id));
  const changes = describeChanges(omitSecrets(changed), row, values);
  await auditRecord(writer, kind, 'update', { ...row, ...values }, { changed, changes });
  return true;
}

export async function deleteRecord(writer: Writer, kind: RecordKind, row: Row): Promise<void> {
  await writer.db.delete(kind.table).where(eq(kind.table.id, row.id));
  await auditRecord(writer, kind, 'remove', row, {});
}

/** The fields that the audit log shows a user to have edited. */
export async function listAuditedEdits(
  { db }: Writer,
  { name }: RecordKind,
  id: string,
): Promise<{ isCreationAudited: boolean; fields: string[] }> {
  const { action, actorId, detail, target } = auditEntries;
  const entries = await db
    .select({ action, actorId, detail })
    .from(auditEntries)
    .where(
      and(
        eq(auditEntries.tenantId, tenantId),
        eq(target, `${name}:${id}`),
        like(action, `${name}.%`),
      ),
    );
  return {
    isCreationAudited: entries.some((entry) => entry.action === `${name}.create`),
    fields: entries.flatMap((entry) => (entry.actorId && (entry.detail.changed as string[])) || []),
  };
}

function omitSecrets(columns: string[]): string[] {
  return columns.filter((column) => !column.startsWith('sealed'));
}

function auditRecord(
  { db }: Writer,
  { name, label }: RecordKind,
  verb: string,
  row: Row,
  detail: Values,
): Promise<void> {
  return writeAudit(db, {
    tenantId,
    actorId: null,
    action: `${name}.${verb}`,
    target: `${name}:${row.id}`,
    outcome: 'ok',
    detail: { name: row[label], by: 'settings', ...detail },
  });
}
