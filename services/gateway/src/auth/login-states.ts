import { type Database, prepared } from '@tallybus/store/database';
import { endLogin, getLoginTtlMs } from '@tallybus/store/logins';
import { loginStates } from '@tallybus/store/tables/login-states';
import { tenants } from '@tallybus/store/tables/tenants';
import { eq, lt, sql } from 'drizzle-orm';
import type { Gateway } from '../gateway.ts';

/** Allows for a Redis whose clock is behind this process's. */
const clockSkewMs = 86_400_000;

export interface LoginState {
  /** The current version of the tenant's configuration. */
  version: number;
  isRevoked: boolean | null;
  epoch: number | null;
}

const selectState = prepared((db) =>
  db
    .select({
      version: tenants.version,
      isRevoked: loginStates.isRevoked,
      epoch: loginStates.epoch,
    })
    .from(tenants)
    .leftJoin(loginStates, eq(loginStates.digest, sql.placeholder('digest')))
    .where(eq(tenants.id, sql.placeholder('tenantId')))
    .prepare(),
);

/** One query, which replaces the lookup of the version. Undefined if the tenant does not exist. */
export async function findLoginState(
  db: Database,
  tenantId: string,
  digest: string,
): Promise<LoginState | undefined> {
  const [state] = await selectState(db).execute({ tenantId, digest });
  return state;
}

/** Commits the revocation to MySQL first, so that no Redis snapshot can undo it. */
export async function revokeLogin(gateway: Gateway, digest: string): Promise<void> {
  await saveLoginState(gateway, digest, { isRevoked: true });
  await endLogin(gateway.redis, digest);
}

export async function saveLoginState(
  { store: { db }, redis }: Gateway,
  digest: string,
  fields: { isRevoked: true } | { epoch: number },
): Promise<void> {
  const expireTime = new Date(Date.now() + (await getLoginTtlMs(redis, digest)) + clockSkewMs);
  await db
    .insert(loginStates)
    .values({ digest, expireTime, ...fields })
    // Keeps the first epoch: a concurrent request may have read a later one.
    .onDuplicateKeyUpdate({ set: 'isRevoked' in fields ? fields : { digest } });
}

export async function removeExpiredLoginStates(db: Database): Promise<void> {
  await db.delete(loginStates).where(lt(loginStates.expireTime, new Date())).limit(1000);
}
