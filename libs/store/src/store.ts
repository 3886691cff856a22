import { TallybusError } from '@tallybus/contracts/errors';
import { type Environment, readSettings } from '@tallybus/runtime/settings';
import { waitForImmediate } from '@tallybus/runtime/wait-for-immediate';
import { eq, sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/mysql2';
import { LRUCache } from 'lru-cache';
import { createPool, type Pool } from 'mysql2/promise';
import { z } from 'zod';
import { Configuration } from './configuration.ts';
import { type Database, prepared } from './database.ts';
import { getTls } from './database-tls.ts';
import { Secrets } from './secrets.ts';
import { disableSnapshotIsolation } from './snapshot-isolation.ts';
import { setSocketTimeout } from './socket-timeout.ts';
import { tenants } from './tables/tenants.ts';

const settings = z.object({
  TALLYBUS_DATABASE_URL: z.url({ protocol: /^mysql$/ }),
  TALLYBUS_SECRET_KEY: z.string().min(32),
  TALLYBUS_FALLBACK_SECRET_KEY: z.string().min(32).optional(),
});

const selectVersion = prepared((db) =>
  db
    .select({ version: tenants.version })
    .from(tenants)
    .where(eq(tenants.id, sql.placeholder('tenantId')))
    .prepare(),
);

/** The control database. It connects on first use. */
export class Store {
  readonly pool: Pool;
  readonly db: Database;
  readonly secrets: Secrets;
  readonly #configurations = new LRUCache<string, Configuration>({ max: 500 });
  readonly #unsentLookups = new Map<string, Promise<Configuration>>();

  constructor(env: Environment) {
    const read = readSettings(settings, env);
    this.pool = createPool({
      uri: read.TALLYBUS_DATABASE_URL,
      ssl: getTls(read.TALLYBUS_DATABASE_URL),
      charset: 'utf8mb4_unicode_ci',
      timezone: 'Z',
      supportBigNumbers: true,
      // Capturing a stack for every statement is a large part of what a statement costs.
      trace: false,
    });
    setSocketTimeout(this.pool);
    disableSnapshotIsolation(this.pool);
    this.db = drizzle(this.pool, { casing: 'snake_case' });
    this.secrets = new Secrets(read.TALLYBUS_SECRET_KEY, read.TALLYBUS_FALLBACK_SECRET_KEY);
  }

  /**
   * The tenant's current configuration, at the cost of one lookup by key. Callers share a lookup
   * only until it is sent, so none gets a version from before it asked.
   */
  configuration(tenantId: string): Promise<Configuration> {
    return this.#unsentLookups.getOrInsertComputed(tenantId, () => this.#lookUp(tenantId));
  }

  async #lookUp(tenantId: string): Promise<Configuration> {
    await waitForImmediate();
    this.#unsentLookups.delete(tenantId);
    const [tenant] = await selectVersion(this.db).execute({ tenantId });
    if (!tenant) throw new TallybusError('not_logged_in', 'This tenant does not exist.');
    return this.configurationAt(tenantId, tenant.version);
  }

  /** For a caller that has just read the tenant's version along with something else. */
  configurationAt(tenantId: string, version: number): Configuration {
    const known = this.#configurations.get(tenantId);
    if (known?.version === version) return known;
    const configuration = new Configuration(this.db, tenantId, version);
    this.#configurations.set(tenantId, configuration);
    return configuration;
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}
