import { randomInt } from 'node:crypto';
import { TallybusError } from '@tallybus/contracts/errors';
import { loginsChanged } from '@tallybus/contracts/logins';
import { describeChanges } from '@tallybus/store/audit-changes';
import { changeConfiguration } from '@tallybus/store/configuration';
import { type Database, serverErrorCode } from '@tallybus/store/database';
import { hashPassword } from '@tallybus/store/passwords';
import { checkRevision, incrementRevision } from '@tallybus/store/record-revision';
import { revokeCredentials } from '@tallybus/store/revoke-credentials';
import { type Tenant, tenants } from '@tallybus/store/tables/tenants';
import { users } from '@tallybus/store/tables/users';
import { eq } from 'drizzle-orm';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { auditChange } from '../../crud/change.ts';
import { digitBooleanField, nameField, remarkField, revisionField } from '../../crud/fields.ts';
import type { Gateway } from '../../gateway.ts';
import { passwordField } from '../users/resource.ts';

export const tenantIdField = z
  .union([z.string(), z.int().nonnegative().transform(String)])
  .pipe(z.string().regex(/^[a-z0-9-]{1,20}$/, 'must be up to 20 small letters, digits or -'));

export const newTenantSchema = z.object({
  tenantId: tenantIdField.nullish().describe('What its users log in with; by default six digits'),
  companyName: nameField(200),
  remark: remarkField.nullable().optional(),
  username: nameField(200).default('admin').describe('Of its first administrator'),
  password: passwordField,
});

export const tenantUpdateSchema = z.object({
  id: tenantIdField,
  revision: revisionField,
  companyName: nameField(200).nullish(),
  remark: remarkField.nullable().optional(),
  status: digitBooleanField.nullish(),
});

export async function findTenant(db: Database, id: string): Promise<Tenant> {
  const [tenant] = await db.select().from(tenants).where(eq(tenants.id, id));
  if (!tenant) throw new TallybusError('not_found', `There is no tenant ${id}.`);
  return tenant;
}

export async function createTenant(
  { store }: Gateway,
  caller: Caller,
  { tenantId, companyName, remark, username, password }: z.output<typeof newTenantSchema>,
): Promise<string> {
  const id = tenantId ?? (await generateTenantId(store.db));
  const administrator = { userName: username, roles: ['admin'], attributes: {} };
  const passwordHash = await hashPassword(password);
  try {
    await store.db.transaction(async (db) => {
      await db.insert(tenants).values({ id, companyName, remark });
      await db.insert(users).values({ ...administrator, tenantId: id, passwordHash });
      const detail = { name: companyName };
      await auditChange({ db, caller }, { thing: 'tenant', verb: 'create', id, detail });
    });
    return id;
  } catch (error) {
    if (serverErrorCode(error) !== 'ER_DUP_ENTRY') throw error;
    throw new TallybusError('conflict', `The tenant ${id} already exists.`);
  }
}

async function generateTenantId(db: Database): Promise<string> {
  const id = String(randomInt(100_000, 1_000_000));
  return (await db.$count(tenants, eq(tenants.id, id))) === 0 ? id : generateTenantId(db);
}

export async function updateTenant(
  { store, bus }: Gateway,
  caller: Caller,
  { id, revision, ...fields }: z.output<typeof tenantUpdateSchema>,
): Promise<void> {
  if (fields.status === '1' && id === caller.identity.tenantId) {
    throw new TallybusError('conflict', "The operator's own tenant cannot be disabled.");
  }
  await changeConfiguration(store.db, id, async (db) => {
    const tenant = await findTenant(db, id);
    checkRevision('tenant', tenant, revision);
    const values = Object.fromEntries(
      Object.entries(fields).filter(
        ([field, value]) => value != null && value !== tenant[field as keyof typeof fields],
      ),
    );
    const changed = Object.keys(values);
    if (changed.length === 0) return;
    await db
      .update(tenants)
      .set({ ...values, ...incrementRevision(tenants) })
      .where(eq(tenants.id, id));
    if (fields.status === '1') await revokeCredentials(db, id);
    const detail = {
      name: tenant.companyName,
      changed,
      changes: describeChanges(changed, tenant, values),
    };
    await auditChange({ db, caller }, { thing: 'tenant', verb: 'update', id, detail });
  });
  bus.notify(loginsChanged, { tenantId: id });
}

export const tenantViewSchema = z.object({
  id: z.string(),
  revision: z.int(),
  companyName: z.string(),
  remark: z.string().nullable(),
  status: z.enum(['0', '1']),
});

export function toTenantView(tenant: Tenant): z.output<typeof tenantViewSchema> {
  return tenantViewSchema.parse({ ...tenant, revision: tenant.recordRevision });
}
