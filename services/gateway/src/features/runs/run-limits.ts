import { TallybusError } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import { newId } from '@tallybus/contracts/ids';
import type { Job } from '@tallybus/contracts/job';
import { countSetting, readSettings } from '@tallybus/runtime/settings';
import { getLoginKey } from '@tallybus/store/logins';
import { mapRedisOutage } from '@tallybus/store/redis';
import type { Redis } from 'ioredis';
import { z } from 'zod';
import { type Credential, createUnauthenticatedError } from '../../auth/caller.ts';
import type { Gateway } from '../../gateway.ts';
import { SlotSweeper } from './slot-sweeper.ts';

const settingsSchema = z.object({
  TALLYBUS_USER_RUNS_PER_MINUTE: countSetting(20_000),
  TALLYBUS_TENANT_RUNS_PER_MINUTE: countSetting(60_000),
  TALLYBUS_USER_RUNS_AT_ONCE: countSetting(256),
  TALLYBUS_TENANT_RUNS_AT_ONCE: countSetting(1024),
});

// KEYS: two rate counters, two slot sets and an optional login. ARGV: the four limits, the run id,
// and the slot's minimum TTL in seconds.
// Returns the verdict, the 1-based index of the key that caused it, and the retry delay in ms.
const acquireSlotScript = `
if KEYS[5] and redis.call('EXISTS', KEYS[5]) == 0 then return {'logged out', 5, 0} end
for i = 1, 2 do
  if tonumber(redis.call('GET', KEYS[i]) or 0) >= tonumber(ARGV[i]) then
    return {'rate limited', i, redis.call('PTTL', KEYS[i])}
  end
end
local reply = {'acquired', 0, 0}
for i = 3, 4 do
  local count, limit = redis.call('ZCARD', KEYS[i]), tonumber(ARGV[i])
  if count >= limit then return {'full', i, 1000} end
  if count == math.floor(limit * 3 / 4) then reply = {'near limit', i, 0} end
end
local now = redis.call('TIME')[1]
for i = 1, 2 do
  if redis.call('INCR', KEYS[i]) == 1 then redis.call('PEXPIRE', KEYS[i], 60000) end
  redis.call('ZADD', KEYS[i + 2], now + ARGV[6], ARGV[5])
  redis.call('EXPIRE', KEYS[i + 2], 604800)
end
return reply`;

const releaseSlotScript = `
for i = 1, 2 do
  if tonumber(redis.call('GET', KEYS[i]) or 0) > 0 then redis.call('DECR', KEYS[i]) end
  redis.call('ZREM', KEYS[i + 2], ARGV[1])
end`;

/** A standalone query has no run row. This TTL releases the slots of a crashed gateway. */
const querySlotTtlSeconds = 600;

type Slot = Pick<Job, 'identity' | 'runId'>;
type Verdict = 'acquired' | 'near limit' | 'full' | 'rate limited' | 'logged out';
type Reply = [verdict: Verdict, keyNumber: number, waitMs: number];

declare module 'ioredis' {
  interface RedisCommander<Context> {
    acquireSlot(keyCount: number, ...keysAndArguments: (string | number)[]): Promise<Reply>;
  }
}

function getScopeKeys(kind: 'rate' | 'slots', { tenantId, userId }: Identity): string[] {
  return [`${tenantId}:${userId}`, tenantId].map((scope) => `tallybus:${kind}:${scope}`);
}

function getLimitKeys(identity: Identity): string[] {
  return [...getScopeKeys('rate', identity), ...getScopeKeys('slots', identity)];
}

/**
 * Rate and concurrency limits on runs, per user and per tenant. Slots are released lazily: when
 * few remain, a sweep releases those of finished runs.
 */
export class RunLimits {
  readonly #redis: Redis;
  readonly #sweeper: SlotSweeper;
  readonly #limits: number[];

  constructor(gateway: Pick<Gateway, 'redis' | 'store' | 'logger' | 'env'>) {
    const limits = readSettings(settingsSchema, gateway.env);
    this.#limits = [
      limits.TALLYBUS_USER_RUNS_PER_MINUTE,
      limits.TALLYBUS_TENANT_RUNS_PER_MINUTE,
      limits.TALLYBUS_USER_RUNS_AT_ONCE,
      limits.TALLYBUS_TENANT_RUNS_AT_ONCE,
    ];
    this.#redis = gateway.redis;
    this.#redis.defineCommand('acquireSlot', { lua: acquireSlotScript });
    this.#sweeper = new SlotSweeper(gateway);
  }

  /** Acquires a slot or throws. The same round trip checks that the login is still valid. */
  async acquireSlot(
    { identity, runId }: Slot,
    credential?: Credential,
    minTtlSeconds = 0,
  ): Promise<void> {
    const keys = getLimitKeys(identity);
    const login = credential?.kind === 'embed' ? credential.issuer.credential : credential;
    if (login?.kind === 'login') keys.push(getLoginKey(login.digest));
    const sweptKeyNumbers = new Set<number>();
    for (;;) {
      const reply = await mapRedisOutage(
        this.#redis.acquireSlot(keys.length, ...keys, ...this.#limits, runId, minTtlSeconds),
      );
      const [verdict, keyNumber] = reply;
      const key = keys[keyNumber - 1] ?? '';
      if (verdict === 'near limit') this.#sweeper.sweepInBackground(key);
      if (verdict === 'acquired' || verdict === 'near limit') return;
      if (verdict !== 'full' || sweptKeyNumbers.has(keyNumber))
        throw this.#createRejectionError(reply);
      sweptKeyNumbers.add(keyNumber);
      await this.#sweeper.sweep(key);
    }
  }

  /** Holds a run slot while `query`, which belongs to no run, executes. */
  async asRun<Result>(identity: Identity, query: () => Promise<Result>): Promise<Result> {
    const runId = newId();
    await this.acquireSlot({ identity, runId }, undefined, querySlotTtlSeconds);
    try {
      return await query();
    } finally {
      for (const key of getScopeKeys('slots', identity))
        this.#redis.zrem(key, runId).catch(() => {});
    }
  }

  /** Releases the slot of a run that did not start. If Redis is unreachable, a later sweep does. */
  async releaseSlot({ identity, runId }: Slot): Promise<void> {
    await this.#redis.eval(releaseSlotScript, 4, ...getLimitKeys(identity), runId).catch(() => {});
  }

  #createRejectionError([verdict, keyNumber, waitMs]: Reply): TallybusError {
    if (verdict === 'logged out') return createUnauthenticatedError();
    const subject = keyNumber % 2 === 1 ? 'You' : 'Your tenant';
    const maxRuns = this.#limits[keyNumber - 1];
    const limit =
      verdict === 'full' ? `have ${maxRuns} runs at once` : `start ${maxRuns} runs a minute`;
    const retryAfterSeconds = Math.max(1, Math.ceil(waitMs / 1000));
    const message = `${subject} may ${limit}. Try again in ${retryAfterSeconds} s.`;
    return new TallybusError('rate_limited', message, { retryAfterSeconds });
  }
}
