import { and, eq, inArray, type SQL, sql } from 'drizzle-orm';
import type { Database } from './database.ts';
import { apiKeys } from './tables/api-keys.ts';
import { users } from './tables/users.ts';

/** The columns to set on a user to end their logins for good. It also lifts a lockout. */
export function endingLogins(kept?: string): { loginEpoch: SQL; keptLogin: string | null } {
  return { loginEpoch: sql`${users.loginEpoch} + 1`, keptLogin: kept ?? null };
}

/** Ends the logins and revokes the API keys of some of a tenant's users, or of all. */
export async function revokeCredentials(
  db: Database,
  tenantId: string,
  userIds?: string[],
): Promise<void> {
  await db
    .update(users)
    .set(endingLogins())
    .where(and(eq(users.tenantId, tenantId), userIds && inArray(users.id, userIds)));
  await db
    .delete(apiKeys)
    .where(and(eq(apiKeys.tenantId, tenantId), userIds && inArray(apiKeys.userId, userIds)));
}
