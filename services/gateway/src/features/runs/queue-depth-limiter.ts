import { TallybusError } from '@tallybus/contracts/errors';
import { countSetting, readSettings } from '@tallybus/runtime/settings';
import { z } from 'zod';
import type { Gateway } from '../../gateway.ts';

const settingsSchema = z.object({ TALLYBUS_QUEUE_LIMIT: countSetting(5000) });
const depthTtlMs = 500;

type Connections = Pick<Gateway, 'bus' | 'jobs' | 'env'>;

/**
 * Rejects runs when the job queue is full. It adds local admissions to the last known depth, and
 * blocks on NATS only when that estimate reaches the limit.
 */
export class QueueDepthLimiter {
  readonly #connections: Connections;
  readonly #limit: number;
  #depthEstimate = 0;
  #refreshedAt = 0;
  #pendingRefresh: Promise<void> | undefined;

  constructor(connections: Connections) {
    this.#connections = connections;
    this.#limit = readSettings(settingsSchema, connections.env).TALLYBUS_QUEUE_LIMIT;
  }

  async reserveCapacity(): Promise<void> {
    if (!this.#connections.bus.connected) {
      const message = 'NATS is unreachable, so no run can start. Try again shortly.';
      throw new TallybusError('service_unavailable', message, { retryAfterSeconds: 2 });
    }
    if (this.#depthEstimate >= this.#limit) await this.#refreshDepth();
    else if (Date.now() - this.#refreshedAt > depthTtlMs) void this.#refreshDepth();
    if (this.#depthEstimate >= this.#limit) {
      const message = `${this.#limit} questions are already waiting for a worker. Try again in 5 s.`;
      throw new TallybusError('queue_full', message, { retryAfterSeconds: 5 });
    }
    this.#depthEstimate += 1;
  }

  #refreshDepth(): Promise<void> {
    const previousEstimate = this.#depthEstimate;
    this.#pendingRefresh ??= this.#connections.jobs
      .depth()
      .then(({ waiting }) => {
        this.#depthEstimate += waiting - previousEstimate;
      })
      // Keeps the previous estimate; the next admission retries.
      .catch(() => {})
      .finally(() => {
        this.#refreshedAt = Date.now();
        this.#pendingRefresh = undefined;
      });
    return this.#pendingRefresh;
  }
}
