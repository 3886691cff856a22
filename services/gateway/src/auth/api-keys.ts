import { type Database, prepared } from '@tallybus/store/database';
import { apiKeys } from '@tallybus/store/tables/api-keys';
import { tenants } from '@tallybus/store/tables/tenants';
import { generateToken } from '@tallybus/store/tokens';
import { eq, sql } from 'drizzle-orm';

/** Login tokens never contain a dot, so the prefix is unambiguous. */
const apiKeyPrefix = 'tbk.';

export function generateApiKey(): string {
  return apiKeyPrefix + generateToken();
}

export function isApiKey(token: string): boolean {
  return token.startsWith(apiKeyPrefix);
}

const selectKey = prepared((db) =>
  db
    .select({
      id: apiKeys.id,
      tenantId: apiKeys.tenantId,
      userId: apiKeys.userId,
      version: tenants.version,
    })
    .from(apiKeys)
    .innerJoin(tenants, eq(tenants.id, apiKeys.tenantId))
    .where(eq(apiKeys.digest, sql.placeholder('digest')))
    .prepare(),
);

/** The key's owner, with the current version of their tenant's configuration. */
export async function findApiKey(
  db: Database,
  digest: string,
): Promise<{ id: string; tenantId: string; userId: string; version: number } | undefined> {
  const [key] = await selectKey(db).execute({ digest });
  return key;
}
