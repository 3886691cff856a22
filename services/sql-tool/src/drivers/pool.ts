import { TallybusError } from '@tallybus/contracts/errors';
import type { Connector } from './connector.ts';
import type { Connection } from './driver.ts';

export interface PoolLimits {
  size: number;
  waitMs: number;
}

const idleTimeoutMs = 60_000;
const maxWaiting = 2000;

/** One source's connections. A slow source fills only its own pool. */
export class Pool {
  readonly #connector: Connector;
  readonly #limits: PoolLimits;
  readonly #waiting = new Set<() => void>();
  readonly #cancellations = new Set<Promise<void>>();
  readonly #sweeper = setInterval(
    () => this.closeIdle(Date.now() - idleTimeoutMs),
    idleTimeoutMs,
  ).unref();
  #idle: { connection: Connection; since: number }[] = [];
  #activeCount = 0;
  #closed = false;

  constructor(connector: Connector, limits: PoolLimits) {
    this.#connector = connector;
    this.#limits = limits;
  }

  /** Every connection must be returned through `release` or `cancel`. */
  async acquire(signal?: AbortSignal): Promise<Connection> {
    signal?.throwIfAborted();
    if (this.#activeCount < this.#limits.size) this.#activeCount += 1;
    else await this.#waitForSlot(signal);
    try {
      return this.#takeIdle() ?? (await this.#connector.open());
    } catch (error) {
      this.#releaseSlot();
      throw error;
    }
  }

  release(connection: Connection): void {
    if (this.#closed) connection.close();
    else this.#idle.push({ connection, since: Date.now() });
    this.#releaseSlot();
  }

  /** Holds the slot until the query has ended, so that cancellations cannot exceed the pool size. */
  cancel(connection: Connection): void {
    const cancellation = connection
      .cancel()
      // The session has ended already, or the server is unreachable and its own timeout applies.
      .catch(() => {})
      .finally(() => {
        this.#cancellations.delete(cancellation);
        this.#releaseSlot();
      });
    this.#cancellations.add(cancellation);
  }

  /** Running queries finish first; their connections close on release. */
  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#sweeper);
    this.closeIdle();
    await Promise.all(this.#cancellations);
  }

  #takeIdle(): Connection | undefined {
    for (let idle = this.#idle.pop(); idle; idle = this.#idle.pop()) {
      const { connection } = idle;
      if (connection.isReusable()) return connection;
      connection.destroy();
    }
    return undefined;
  }

  closeIdle(before = Number.POSITIVE_INFINITY): void {
    for (const { connection, since } of this.#idle) if (since < before) connection.close();
    this.#idle = this.#idle.filter(({ since }) => since >= before);
  }

  #releaseSlot(): void {
    const [next] = this.#waiting;
    if (next) next();
    else this.#activeCount -= 1;
  }

  #waitForSlot(signal: AbortSignal | undefined): Promise<void> {
    if (this.#waiting.size >= maxWaiting) return Promise.reject(createPoolBusyError());
    return new Promise((resolve, reject) => {
      const createHandler = (settle: () => void) => (): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
        this.#waiting.delete(acquireSlot);
        settle();
      };
      const acquireSlot = createHandler(resolve);
      const abort = createHandler(() => reject(signal?.reason));
      const onTimeout = createHandler(() => reject(createPoolBusyError()));
      const timer = setTimeout(onTimeout, this.#limits.waitMs);
      signal?.addEventListener('abort', abort);
      this.#waiting.add(acquireSlot);
    });
  }
}

export function createPoolBusyError(): TallybusError {
  const message = 'The data source is busy with other queries. Try again shortly.';
  return new TallybusError('source_unavailable', message, { retryAfterSeconds: 5 });
}
