import { setTimeout as sleep } from 'node:timers/promises';
import { saveReferences } from '@tallybus/authorization/relationships/stored-references';
import type { Logger } from '@tallybus/runtime/logger';
import { repeat } from '@tallybus/runtime/repeat';
import type { Service } from '@tallybus/runtime/service';
import type { Store } from '@tallybus/store/store';
import { type DataSource, dataSources } from '@tallybus/store/tables/data-sources';
import { sourceReferences } from '@tallybus/store/tables/source-references';
import { and, eq, isNull, like } from 'drizzle-orm';
import type { DataSourceRegistry } from '../drivers/data-source-registry.ts';
import type { Catalog } from './catalog.ts';
import { getCatalogueReferences } from './relationship-graph.ts';

const saves = new WeakMap<Catalog, Promise<void>>();
const backfillIntervalMs = 30_000;
const startupTimeoutMs = 3000;

/** Once for each catalogue, and before any result that is checked against its references. */
export function persistReferences(
  { db }: Store,
  source: DataSource,
  catalogue: Catalog,
): Promise<void> {
  return saves.getOrInsertComputed(catalogue, () =>
    saveReferences(db, source, getCatalogueReferences(catalogue)).catch((error) => {
      saves.delete(catalogue);
      throw error;
    }),
  );
}

/**
 * Reads the catalogue of each source that has a row filter and no stored references, as after an
 * upgrade. Its filtered users' stored results are withheld until then.
 */
export async function startReferenceBackfill(
  store: Store,
  sources: DataSourceRegistry,
  logger: Logger,
): Promise<Service> {
  async function backfill(): Promise<void> {
    const pending = await store.db
      .select({ record: dataSources })
      .from(dataSources)
      .leftJoin(sourceReferences, eq(sourceReferences.dataSourceId, dataSources.id))
      .where(and(isNull(sourceReferences.digest), like(dataSources.policies, '%"rowFilter"%')));
    await Promise.all(
      pending.map(async ({ record }) =>
        persistReferences(store, record, await sources.of(record).catalogue()),
      ),
    );
  }

  // A source that is unreachable must not delay the start. The next round logs its error.
  await Promise.race([backfill().catch(() => {}), sleep(startupTimeoutMs, null, { ref: false })]);
  const purpose = 'read the relationships of a source with row filters';
  return repeat({ everyMs: backfillIntervalMs, purpose, logger }, backfill);
}
