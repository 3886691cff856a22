import { setTimeout as sleep } from 'node:timers/promises';
import { JetStreamApiError } from '@nats-io/jetstream';
import { type NatsConnection, TimeoutError } from '@nats-io/transport-node';
import type { Logger } from '@tallybus/runtime/logger';

const retryMs = 1000;
const openingMs = 60_000;
/** How a cluster that has no leader yet, or still lacks nodes, refuses. */
const notReady = new Set([10005, 10008]);

interface Stream {
  ensure(): Promise<void>;
}

/** Knows whether NATS is there, and makes the streams again for a server that lost its disk. */
export class ConnectionWatch {
  connected = true;
  readonly #connection: NatsConnection;
  readonly #logger: Logger;
  readonly #streams = new Set<Stream>();

  constructor(connection: NatsConnection, logger: Logger) {
    this.#connection = connection;
    this.#logger = logger;
    void this.#watch();
  }

  async open<Opened extends Stream>(stream: Opened): Promise<Opened> {
    const giveUpAt = Date.now() + openingMs;
    for (;;) {
      try {
        await stream.ensure();
        this.#streams.add(stream);
        return stream;
      } catch (err) {
        const isEarly = err instanceof JetStreamApiError && notReady.has(err.code);
        if (!(isEarly || err instanceof TimeoutError) || Date.now() > giveUpAt) throw err;
        this.#logger.warn({ err }, 'JetStream is not ready');
        await sleep(retryMs);
      }
    }
  }

  async #watch(): Promise<void> {
    for await (const status of this.#connection.status()) {
      if (status.type === 'error') {
        this.#logger.error({ err: status.error }, 'NATS refused');
      } else if (status.type === 'disconnect') {
        this.connected = false;
        this.#logger.warn('NATS is unreachable');
      } else if (status.type === 'reconnect') {
        this.connected = true;
        this.#logger.info('NATS is back');
        void this.#restoreStreams();
      }
    }
  }

  async #restoreStreams(): Promise<void> {
    while (this.connected && !this.#connection.isClosed()) {
      try {
        for (const stream of this.#streams) await stream.ensure();
        return;
      } catch (err) {
        this.#logger.warn({ err }, 'JetStream is not ready');
        await sleep(retryMs, undefined, { ref: false });
      }
    }
  }
}
