import { TallybusError } from '@tallybus/contracts/errors';
import type { Database } from '@tallybus/store/database';
import { type ApiKey, apiKeys } from '@tallybus/store/tables/api-keys';
import { hashToken } from '@tallybus/store/tokens';
import { and, eq, type SQL } from 'drizzle-orm';
import { z } from 'zod';
import { generateApiKey } from '../../auth/api-keys.ts';
import type { Caller } from '../../auth/caller.ts';
import { checkCanManage } from '../../auth/delegation.ts';
import { hasPermission } from '../../auth/permissions.ts';
import { requirePermission } from '../../auth/require-login.ts';
import { auditChange, type Change } from '../../crud/change.ts';
import { nameField } from '../../crud/fields.ts';
import { findRecord } from '../../crud/read.ts';
import { formatTime, timeSchema } from '../../http/time.ts';
import { broadcastLoginChange, userResource } from '../users/resource.ts';

const maxKeys = 50;
const dayMs = 86_400_000;
const resourceName = 'API key';

export const newApiKeySchema = z.object({
  name: nameField(200),
  expiresInDays: z.number().positive().max(3650).nullish().describe('Without it, never'),
});

export const apiKeyViewSchema = z.object({
  id: z.string(),
  revision: z.int(),
  userId: z.string(),
  name: z.string(),
  prefix: z.string(),
  createTime: timeSchema,
  expireTime: timeSchema.nullable(),
});

export function buildOwnerCondition({ identity }: Caller, userId: string): SQL | undefined {
  return and(eq(apiKeys.tenantId, identity.tenantId), eq(apiKeys.userId, userId));
}

export function limitExpiry(key: ApiKey, deadline: Date | null): ApiKey {
  const isDeadlineFirst = deadline && (key.expireTime === null || deadline < key.expireTime);
  return isDeadlineFirst ? { ...key, expireTime: deadline } : key;
}

export function toApiKeyView(key: ApiKey): z.infer<typeof apiKeyViewSchema> {
  const expireTime = key.expireTime && formatTime(key.expireTime);
  return apiKeyViewSchema.parse({
    ...key,
    revision: key.recordRevision,
    createTime: formatTime(key.createTime),
    expireTime,
  });
}

export async function authorizeKeyManagement(
  db: Database,
  caller: Caller,
  ownerId: string,
): Promise<void> {
  if (ownerId === caller.user.id) return;
  requirePermission(caller, 'system:user:edit');
  checkCanManage(caller, await findRecord(db, userResource, caller.identity, ownerId));
}

export async function createApiKey(
  change: Change,
  { name, expiresInDays }: z.output<typeof newApiKeySchema>,
): Promise<{ id: string; key: string }> {
  const { db, caller } = change;
  if ((await db.$count(apiKeys, buildOwnerCondition(caller, caller.user.id))) >= maxKeys) {
    throw new TallybusError('conflict', `You may have ${maxKeys} API keys. Revoke one first.`);
  }
  const key = generateApiKey();
  const [{ insertId }] = await db.insert(apiKeys).values({
    ...caller.identity,
    name,
    digest: hashToken(key),
    prefix: key.slice(0, 10),
    expireTime: expiresInDays ? new Date(Date.now() + expiresInDays * dayMs) : null,
  });
  const id = String(insertId);
  await auditChange(change, { thing: resourceName, verb: 'create', id, detail: { name } });
  return { id, key };
}

export async function revokeApiKey(change: Change, id: string): Promise<void> {
  const { db, caller } = change;
  const scope = {
    name: resourceName,
    table: apiKeys,
    owned: !hasPermission(caller, 'system:user:edit'),
  };
  const { name, userId } = await findRecord(db, scope, caller.identity, id);
  await authorizeKeyManagement(db, caller, userId);
  await db.delete(apiKeys).where(eq(apiKeys.id, id));
  await auditChange(change, { thing: resourceName, verb: 'remove', id, detail: { name, userId } });
  broadcastLoginChange(change, userId);
}
