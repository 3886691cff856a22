import { and, eq, isNotNull } from 'drizzle-orm';
import { getTableName } from 'drizzle-orm/table';
import { changeConfiguration } from './configuration.ts';
import type { Database } from './database.ts';
import type { Secrets } from './secrets.ts';
import type { Store } from './store.ts';
import { dataSources } from './tables/data-sources.ts';
import { mcpCredentials } from './tables/mcp-credentials.ts';
import { mcpTools } from './tables/mcp-tools.ts';
import { models } from './tables/models.ts';
import { runs } from './tables/runs.ts';
import { tenants } from './tables/tenants.ts';

export const sealedColumns = [
  { table: dataSources, field: 'sealedPassword', column: dataSources.sealedPassword },
  { table: models, field: 'sealedKey', column: models.sealedKey },
  { table: models, field: 'sealedHeaders', column: models.sealedHeaders },
  { table: mcpTools, field: 'sealedConfig', column: mcpTools.sealedConfig },
  { table: mcpCredentials, field: 'sealedCredentials', column: mcpCredentials.sealedCredentials },
];

export interface Resealed {
  resealed: number;
  /** Records whose secret neither key opens. Only `discardUnreadable` changes them. */
  unreadable: string[];
  /** Unfinished runs whose job holds a secret under the fallback key. */
  olderRuns: number;
}

/** Seals every stored secret under the current key. Services can go on working meanwhile. */
export async function reseal(
  { db, secrets }: Store,
  { discardUnreadable = false }: { discardUnreadable?: boolean } = {},
): Promise<Resealed> {
  const outcome: Resealed = { resealed: 0, unreadable: [], olderRuns: 0 };
  for (const { id } of await db.select({ id: tenants.id }).from(tenants)) {
    await changeConfiguration(db, id, (change) =>
      resealTenant(change, secrets, id, outcome, discardUnreadable),
    );
  }
  const unfinished = await db
    .select({ job: runs.job })
    .from(runs)
    .where(isNotNull(runs.activeSessionId));
  outcome.olderRuns = unfinished.filter(({ job }) =>
    [job?.model, job?.fallbackModel]
      .flatMap((model) => [model?.sealedKey, model?.sealedHeaders])
      .some((sealed) => sealed && secrets.getKey(sealed) === 'fallback'),
  ).length;
  return outcome;
}

async function resealTenant(
  db: Database,
  secrets: Secrets,
  tenantId: string,
  outcome: Resealed,
  discardUnreadable: boolean,
): Promise<void> {
  for (const { table, field, column } of sealedColumns) {
    const records = await db
      .select({ id: table.id, sealed: column })
      .from(table)
      .where(and(eq(table.tenantId, tenantId), isNotNull(column)));
    for (const { id, sealed } of records as { id: string; sealed: string }[]) {
      const key = secrets.getKey(sealed);
      if (!key) outcome.unreadable.push(`${getTableName(table)} ${id} of tenant ${tenantId}`);
      if (!key && discardUnreadable)
        await db
          .update(table)
          .set({ [field]: null })
          .where(eq(table.id, id));
      if (key !== 'fallback') continue;
      const renewed = { [field]: secrets.seal(secrets.open(sealed)) };
      // The broker may have replaced a token since it was read.
      await db
        .update(table)
        .set(renewed)
        .where(and(eq(table.id, id), eq(column, sealed)));
      outcome.resealed += 1;
    }
  }
}
