import { mapRedisOutage } from '@tallybus/store/redis';
import { readRunStates } from '@tallybus/store/runs';
import type { Gateway } from '../../gateway.ts';

/**
 * A slot is acquired before its run is inserted. After this timeout, a slot with no run is
 * orphaned.
 */
const admissionTimeoutSeconds = 15;

// Returns all slots, and those older than the admission timeout.
const readSlotsScript = `
local before = redis.call('TIME')[1] - ARGV[1]
return {redis.call('ZRANGE', KEYS[1], 0, -1), redis.call('ZRANGEBYSCORE', KEYS[1], 0, before)}`;

type Connections = Pick<Gateway, 'redis' | 'store' | 'logger'>;

/** Releases the slots of finished runs. It queries MySQL, so a lost message cannot leak a slot. */
export class SlotSweeper {
  readonly #connections: Connections;
  readonly #latestSweeps = new Map<string, { started: boolean; done: Promise<void> }>();

  constructor(connections: Connections) {
    this.#connections = connections;
  }

  /** Callers share a pending sweep, but not a started one, which may have read stale run states. */
  sweep(key: string): Promise<void> {
    const latest = this.#latestSweeps.get(key);
    if (latest && !latest.started) return latest.done;
    const next = { started: false, done: Promise.resolve() };
    next.done = Promise.allSettled([latest?.done])
      .then(() => {
        next.started = true;
        return this.#releaseFinishedSlots(key);
      })
      .finally(() => this.#latestSweeps.get(key) === next && this.#latestSweeps.delete(key));
    this.#latestSweeps.set(key, next);
    return next.done;
  }

  sweepInBackground(key: string): void {
    const { logger } = this.#connections;
    this.sweep(key).catch((err: unknown) => logger.warn({ err }, 'run slots were not swept'));
  }

  async #releaseFinishedSlots(key: string): Promise<void> {
    const { redis, store } = this.#connections;
    const slots = await mapRedisOutage(
      redis.eval(readSlotsScript, 1, key, admissionTimeoutSeconds),
    );
    const [runIds, expiredRunIds] = slots as [string[], string[]];
    if (runIds.length === 0) return;
    const finishedRunIds = new Set(expiredRunIds);
    for (const { id, finishTime } of await readRunStates(store.db, runIds)) {
      if (finishTime) finishedRunIds.add(id);
      else finishedRunIds.delete(id);
    }
    if (finishedRunIds.size > 0) await mapRedisOutage(redis.zrem(key, [...finishedRunIds]));
  }
}
