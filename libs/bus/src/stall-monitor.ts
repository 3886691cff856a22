import { TallybusError } from '@tallybus/contracts/errors';
import type { Logger } from '@tallybus/runtime/logger';
import { metrics } from '@tallybus/runtime/metrics';
import { repeat } from '@tallybus/runtime/repeat';
import type { Service } from '@tallybus/runtime/service';
import type { WorkerHeartbeats } from './worker-heartbeats.ts';

const checkIntervalMs = 2000;
/** Spans at least 6 s, twice the time in which a dead worker's job is redelivered. */
const maxUnheldChecks = 4;

interface MonitoredQueue {
  keys(): Promise<Set<string>>;
  hasJob(key: string): Promise<boolean>;
  recreateConsumer(): Promise<void>;
}

interface StallMonitorOptions {
  name: string;
  queue: MonitoredQueue;
  heartbeats: WorkerHeartbeats;
  logger: Logger;
  onUndeliverable?(keys: string[]): Promise<void>;
}

/**
 * Detects jobs that stay in the stream, held by no worker, while the consumer has nothing to
 * deliver. It ignores the consumer's own counts, because a corrupt consumer reports them wrongly.
 */
export class StallMonitor implements Service {
  readonly #options: StallMonitorOptions;
  readonly #checks: Service;
  #unheldCheckCounts = new Map<string, number>();
  #stalledKeys = new Set<string>();
  #wasDrained = false;

  constructor(options: StallMonitorOptions) {
    this.#options = options;
    const { name, heartbeats, logger } = options;
    heartbeats.onHeartbeat = ({ keys, isRepairing }) => {
      // One repair serves every worker, so the others restart their counts.
      if (isRepairing) this.#unheldCheckCounts.clear();
      for (const key of keys) {
        this.#unheldCheckCounts.delete(key);
        this.#stalledKeys.delete(key);
      }
    };
    const purpose = `check the ${name} queue for undelivered jobs`;
    this.#checks = repeat({ everyMs: checkIntervalMs, purpose, logger }, () => this.#checkQueue());
  }

  /** The worker had capacity for another job, and the consumer had none for it. */
  recordDrained(): void {
    this.#wasDrained = true;
  }

  assertNotStalled(): void {
    const jobCount = this.#stalledKeys.size;
    if (jobCount === 0) return;
    const message = `The ${this.#options.name} queue is stalled: NATS does not deliver ${jobCount} of its jobs.`;
    throw new TallybusError('service_unavailable', message);
  }

  stop(): Promise<void> {
    return this.#checks.stop();
  }

  async #checkQueue(): Promise<void> {
    const wasDrained = this.#wasDrained;
    this.#wasDrained = false;
    if (!wasDrained && this.#stalledKeys.size === 0) return;
    const keys = await this.#options.queue.keys();
    this.#stalledKeys = this.#stalledKeys.intersection(keys);
    if (!wasDrained) return;

    const counts = new Map<string, number>();
    for (const key of keys) counts.set(key, (this.#unheldCheckCounts.get(key) ?? 0) + 1);
    this.#unheldCheckCounts = counts;
    const overdueKeys = [...keys].filter((key) => (counts.get(key) ?? 0) >= maxUnheldChecks);
    if (overdueKeys.length > 0) await this.#repairQueue(overdueKeys);
  }

  async #repairQueue(overdueKeys: string[]): Promise<void> {
    const { name, queue, heartbeats, logger, onUndeliverable } = this.#options;
    if (!(await this.#hasAnyJob(overdueKeys))) {
      // The stream lists these keys but has no message for them, which no consumer can fix.
      for (const key of overdueKeys) this.#unheldCheckCounts.delete(key);
      return onUndeliverable?.(overdueKeys);
    }
    const unrepairedKeys = overdueKeys.filter((key) => this.#stalledKeys.has(key));
    this.#stalledKeys = new Set(overdueKeys);
    const fields = { queue: name, jobCount: overdueKeys.length };
    logger.error(fields, 'queue does not deliver its jobs; recreating its consumer');
    metrics?.queueStalls.add(1, { queue: name });
    heartbeats.announceRepair();
    try {
      await queue.recreateConsumer();
    } finally {
      if (unrepairedKeys.length > 0) await onUndeliverable?.(unrepairedKeys);
    }
  }

  async #hasAnyJob(keys: string[]): Promise<boolean> {
    for (const key of keys) if (await this.#options.queue.hasJob(key)) return true;
    return false;
  }
}
