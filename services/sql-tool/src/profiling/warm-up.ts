import type { Bus } from '@tallybus/bus/bus';
import { sourceSaved } from '@tallybus/contracts/sql-admin';
import type { Logger } from '@tallybus/runtime/logger';
import type { Service } from '@tallybus/runtime/service';
import type { Store } from '@tallybus/store/store';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { and, desc, eq, type SQL } from 'drizzle-orm';
import { AuthorizedSchema } from '../access/authorized-schema.ts';
import { createUnexemptGrant } from '../admin/policy-warnings.ts';
import type { DataSourceRegistry } from '../drivers/data-source-registry.ts';
import { ProfileCache } from './profile-cache.ts';

const maxSourcesAtStartup = 10;
const maxTables = 100;
const refreshIntervalMs = 15 * 60_000;
/** Long enough to cover a weekend. */
const idleTimeoutMs = 4 * 24 * 3_600_000;
const maxRefreshedSources = 100;

/** Profiles a source's unfiltered tables at startup, when it is saved, and while it is in use. */
export function startProfileWarmUp(
  { bus, store, logger }: { bus: Bus; store: Store; logger: Logger },
  sources: DataSourceRegistry,
): Service {
  let isStopped = false;
  const logFailure = (err: unknown): void => logger.debug({ err }, 'profile warm-up failed');

  async function warmUp(
    limit: number,
    { condition, minUsedAt = 0 }: { condition?: SQL; minUsedAt?: number } = {},
  ): Promise<void> {
    const records = await store.db
      .select()
      .from(dataSources)
      .where(and(eq(dataSources.sampleValues, true), condition))
      .orderBy(desc(dataSources.updateTime))
      .limit(limit);
    const tasks = records.map(async (record) => {
      if (isStopped || record.allowedTables.length === 0) return;
      const source = sources.of(record);
      if (ProfileCache.of({ source }).usedAt < minUsedAt) return;
      const grant = createUnexemptGrant(record);
      const view = new AuthorizedSchema(source, await source.catalogue(), grant, store.db);
      const tables = view.tables.values().filter(({ rowFilter }) => !rowFilter);
      ProfileCache.of(view).startRefresh(view, tables.take(maxTables).toArray());
    });
    await Promise.all(tasks);
  }

  warmUp(maxSourcesAtStartup).catch(logFailure);
  const listener = bus.listen(sourceSaved, ({ dataSourceId }) => {
    warmUp(1, { condition: eq(dataSources.id, dataSourceId) }).catch(logFailure);
  });
  const timer = setInterval(() => {
    warmUp(maxRefreshedSources, { minUsedAt: Date.now() - idleTimeoutMs }).catch(logFailure);
  }, refreshIntervalMs);
  return {
    stop() {
      isStopped = true;
      clearInterval(timer);
      return listener.stop();
    },
  };
}
