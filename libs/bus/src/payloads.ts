import { JetStreamApiError, StorageType } from '@nats-io/jetstream';
import { type ObjectStore, Objm } from '@nats-io/obj';
import { type MsgHdrs, type NatsConnection, nanos } from '@nats-io/transport-node';
import { TallybusError } from '@tallybus/contracts/errors';
import type { StreamSettings } from './stream-settings.ts';

const inlineLimit = 256 * 1024;
const payloadHeader = 'Tallybus-Payload';

/** Account limit, insufficient resources, JetStream disabled, storage limit, and a failed write. */
const storageErrorCodes = new Set([10002, 10023, 10039, 10047, 10076, 10077]);

interface Carrier {
  headers?: MsgHdrs;
  json<Value>(): Value;
}

/** JSON in messages. A large value goes to the object store, and its message carries the id. */
export class Payloads {
  readonly #connection: NatsConnection;
  readonly #settings: StreamSettings;

  constructor(connection: NatsConnection, settings: StreamSettings) {
    this.#connection = connection;
    this.#settings = settings;
  }

  /**
   * `logged` keeps a large value for as long as a run's log, rather than for one exchange, or
   * until `removeOwnedBy` is called with its `owner`.
   */
  async encode(
    value: unknown,
    headers: MsgHdrs,
    life: 'passing' | 'logged',
    owner = '',
  ): Promise<Uint8Array> {
    const bytes = Buffer.from(JSON.stringify(value));
    if (bytes.length <= inlineLimit) return bytes;
    const name = `${owner}/${crypto.randomUUID()}`;
    await (await this.#bucket(life)).putBlob({ name }, bytes);
    headers.set(payloadHeader, `${life} ${name}`);
    return new Uint8Array();
  }

  async decode(message: Carrier): Promise<unknown> {
    const reference = message.headers?.get(payloadHeader);
    if (!reference) return message.json();
    const [life, name = ''] = reference.split(' ');
    const bytes = await (await this.#bucket(life === 'logged' ? life : 'passing')).getBlob(name);
    if (!bytes) throw new TallybusError('log_expired', 'A large message has expired.');
    return JSON.parse(new TextDecoder().decode(bytes));
  }

  async removeOwnedBy(owners: ReadonlySet<string>): Promise<void> {
    const bucket = await this.#bucket('logged');
    for (const { name } of await bucket.list()) {
      if (owners.has(name.slice(0, name.lastIndexOf('/')))) await bucket.delete(name);
    }
  }

  /** Stores one byte, which expires in a minute. A storage fault is a `TallybusError`. */
  async probeStorage(): Promise<void> {
    try {
      const bucket = await this.#bucket('passing');
      await bucket.putBlob({ name: crypto.randomUUID() }, new Uint8Array(1));
    } catch (cause) {
      const { name, message: reason } = cause as Error;
      // A server that runs out of space disables JetStream, and still answers pings.
      const isDisabled = name === 'JetStreamNotEnabled';
      const isRefused = cause instanceof JetStreamApiError && storageErrorCodes.has(cause.code);
      if (!isDisabled && !isRefused) throw cause;
      const message = `NATS cannot store messages (${reason}). If its disk is full, free some space and restart it.`;
      throw new TallybusError('service_unavailable', message, { cause });
    }
  }

  #bucket(life: 'passing' | 'logged'): Promise<ObjectStore> {
    const { logRetentionMs, replicas } = this.#settings;
    return new Objm(this.#connection).create(`tallybus-${life}`, {
      storage: StorageType.File,
      ttl: nanos(life === 'logged' ? logRetentionMs : 60_000),
      replicas,
    });
  }
}
