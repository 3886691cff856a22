import type { DataSource } from '@tallybus/store/tables/data-sources';
import { LRUCache } from 'lru-cache';
import { type ConnectionFields, Connector, type ConnectorContext } from './connector.ts';
import { DataSourceClient } from './data-source-client.ts';
import type { PoolLimits } from './pool.ts';

/** Caches a client per data source. Changing a connection setting replaces its pool. */
export class DataSourceRegistry {
  readonly #context: ConnectorContext;
  readonly #limits: PoolLimits;
  readonly #open = new LRUCache<string, { settings: string; source: DataSourceClient }>({
    max: 200,
    dispose: ({ source }) => void source.close(),
  });

  constructor(context: ConnectorContext, limits: PoolLimits) {
    this.#context = context;
    this.#limits = limits;
  }

  of(record: DataSource): DataSourceClient {
    const { url, username, sealedPassword, timezone, timeoutSeconds, maxRows, trusted } = record;
    const fields = { url, username, sealedPassword, timezone, timeoutSeconds, maxRows, trusted };
    const settings = JSON.stringify([fields, record.catalogueVersion]);
    const cached = this.#open.get(record.id);
    if (cached?.settings === settings) return cached.source;
    const source = new DataSourceClient(this.connectorFor(fields), this.#limits);
    this.#open.set(record.id, { settings, source });
    return source;
  }

  connectorFor(fields: ConnectionFields): Connector {
    return new Connector(fields, this.#context);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ source }) => source.close()));
  }
}
