import { statfs } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { TallybusError } from '@tallybus/contracts/errors';
import { diskFullMessage, isDiskFullError } from '@tallybus/contracts/storage-fault';
import { serverErrorCode } from '@tallybus/store/database';
import { createSecretKeyCheck } from '@tallybus/store/secret-key-check';
import { writeProbes } from '@tallybus/store/tables/write-probes';
import type { Gateway } from '../../gateway.ts';

type Connections = Pick<Gateway, 'logger' | 'store' | 'logs' | 'env'>;

const minFreeMegabytes = 32;
/** Shorter than the timeout of a readiness check. */
const probeTimeoutMs = 1000;
/** On a full disk MySQL can block a commit and report no error. */
const writeTimeoutMs = 5000;
/** An update can succeed where an insert fails, so a disk-full error is retained for this long. */
const diskFullTtlMs = 10_000;
const readOnlyCodes = ['ER_OPTION_PREVENTS_STATEMENT', 'ER_READ_ONLY_MODE', 'ER_OPEN_AS_READONLY'];

/**
 * Finds the faults that leave every server reachable but no run able to finish: a full disk, a
 * server that refuses writes, or the wrong secret key. Unreachable servers are checked elsewhere.
 */
export class StorageMonitor {
  readonly #connections: Connections;
  readonly #probes: Record<string, () => Promise<void>>;
  readonly #pendingProbes = new Map<string, Promise<void>>();
  readonly #faults = new Map<string, string>();
  #diskFullUntil = 0;

  constructor(connections: Connections) {
    this.#connections = connections;
    this.#probes = {
      dataDirectory: () => this.#probeDataDirectory(),
      secretKey: createSecretKeyCheck(connections.store),
      database: () => this.#probeDatabase(),
      jetStream: () => connections.logs.probeStorage(),
    };
  }

  /** Runs the probes, at most one of each at a time, and records their faults. */
  async refresh(): Promise<void> {
    const probes = Object.keys(this.#probes).map((name) =>
      this.#pendingProbes.getOrInsertComputed(name, () => this.#runProbe(name)),
    );
    await Promise.race([Promise.all(probes), sleep(probeTimeoutMs, undefined, { ref: false })]);
  }

  /** Probes, and throws with the cause of each fault. */
  async check(): Promise<void> {
    await this.refresh();
    const messages = this.#listFaults();
    if (messages.length === 0) return;
    throw new TallybusError('service_unavailable', messages.join(' '), { retryAfterSeconds: 10 });
  }

  /**
   * For admission: probes only while a fault is recorded, so that recovery is detected
   * immediately.
   */
  async requireNoKnownFault(): Promise<void> {
    if (this.#listFaults().length > 0) await this.check();
  }

  recordError(error: unknown): void {
    if (isDiskFullError(error)) this.#diskFullUntil = Date.now() + diskFullTtlMs;
  }

  #listFaults(): string[] {
    const messages = [...this.#faults.values()];
    return Date.now() < this.#diskFullUntil ? [...messages, diskFullMessage] : messages;
  }

  async #runProbe(name: string): Promise<void> {
    try {
      await this.#probes[name]?.();
      this.#faults.delete(name);
    } catch (error) {
      if (error instanceof TallybusError) this.#setFault(name, error.message);
      else this.#faults.delete(name);
    } finally {
      this.#pendingProbes.delete(name);
    }
  }

  #setFault(name: string, reason: string): void {
    if (!this.#faults.has(name)) this.#connections.logger.warn({ reason }, 'not ready');
    this.#faults.set(name, reason);
  }

  /** The embedded servers write here. Where the directory does not exist, there is no fault. */
  async #probeDataDirectory(): Promise<void> {
    const { bavail, bsize } = await statfs(this.#connections.env.TALLYBUS_DATA_DIR || '.tallybus');
    if (bavail * bsize >= minFreeMegabytes * 2 ** 20) return;
    const message = `The disk of the data directory (TALLYBUS_DATA_DIR) is full: less than ${minFreeMegabytes} MB is free.`;
    throw new TallybusError('service_unavailable', message);
  }

  async #probeDatabase(): Promise<void> {
    const message = `MySQL has not completed a write in ${writeTimeoutMs / 1000} s. Its disk may be full.`;
    const timeout = setTimeout(() => this.#setFault('database', message), writeTimeoutMs);
    const updateTime = new Date();
    try {
      await this.#connections.store.db
        .insert(writeProbes)
        .values({ id: 1, updateTime })
        .onDuplicateKeyUpdate({ set: { updateTime } });
    } catch (error) {
      if (isDiskFullError(error)) {
        throw new TallybusError('service_unavailable', 'MySQL cannot write: its disk is full.');
      }
      if (readOnlyCodes.includes(serverErrorCode(error) ?? '')) {
        throw new TallybusError('service_unavailable', 'MySQL cannot write: it is read-only.');
      }
      // The socket timeout ends a blocked write, and the fault must last until one succeeds.
      if (this.#faults.get('database') === message) {
        throw new TallybusError('service_unavailable', message);
      }
    } finally {
      clearTimeout(timeout);
    }
  }
}
