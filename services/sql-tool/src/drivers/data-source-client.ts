import { TallybusError } from '@tallybus/contracts/errors';
import { Catalog } from '../catalog/catalog.ts';
import { type Connector, createUnavailableError } from './connector.ts';
import { type QueryLimits, ServerError } from './driver.ts';
import { inspect, readCatalog } from './inspect.ts';
import { Pool, type PoolLimits } from './pool.ts';
import { collectRows, type Rows } from './read-rows.ts';

const retryWindowMs = 1000;
const catalogTtlMs = 60_000;
const catalogMaxAgeMs = 10 * catalogTtlMs;

/** This replica's connection pool and cached catalog for one data source. */
export class DataSourceClient {
  readonly connector: Connector;
  readonly #pool: Pool;
  #catalog: Catalog | undefined;
  #loading: Promise<Catalog> | undefined;
  #background: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(connector: Connector, limits: PoolLimits) {
    this.connector = connector;
    this.#pool = new Pool(connector, limits);
  }

  /** Returns a stale catalog while revalidating, unless it is older than `catalogMaxAgeMs`. */
  async catalogue(): Promise<Catalog> {
    if (!this.#catalog || this.#catalog.age() > catalogMaxAgeMs) return this.refresh();
    if (this.#catalog.age() > catalogTtlMs) this.refresh().catch(() => {});
    return this.#catalog;
  }

  refresh(): Promise<Catalog> {
    this.#loading ??= this.#load().finally(() => {
      this.#loading = undefined;
    });
    return this.#loading;
  }

  /** Retries once after a failure within `retryWindowMs`, which indicates a dead idle connection. */
  async select(text: string, limits: QueryLimits, signal?: AbortSignal): Promise<Rows> {
    for (let isRetry = false; ; isRetry = true) {
      const connection = await this.#pool.acquire(signal);
      const startedAt = Date.now();
      try {
        const { needsCancel, ...rows } = await collectRows(connection, text, limits, signal);
        if (needsCancel) this.#pool.cancel(connection);
        else this.#pool.release(connection);
        return rows;
      } catch (error) {
        if (error instanceof ServerError) this.#pool.release(connection);
        else this.#pool.cancel(connection);
        if (error instanceof ServerError || error instanceof TallybusError) throw error;
        signal?.throwIfAborted();
        if (isRetry || Date.now() - startedAt > retryWindowMs) {
          throw createUnavailableError(error, { isRetryable: true });
        }
        this.#pool.closeIdle();
      }
    }
  }

  /** Serializes background tasks, so that they hold at most one connection. */
  runInBackground<Result>(work: () => Promise<Result>): Promise<Result> {
    const task = this.#background.then(() => {
      if (this.#closed) throw new Error('The source was closed.');
      return work();
    });
    this.#background = task.catch(() => {});
    return task;
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#pool.close();
  }

  async #load(): Promise<Catalog> {
    const contents = await inspect(this.connector, readCatalog);
    // A session keeps the time zone that the server had when the session began.
    if (contents.server.timezone !== this.#catalog?.server.timezone) this.#pool.closeIdle();
    this.#catalog = Catalog.after(this.#catalog, contents);
    return this.#catalog;
  }
}
