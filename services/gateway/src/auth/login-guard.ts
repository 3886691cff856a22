import { TallybusError } from '@tallybus/contracts/errors';
import { verifyPassword } from '@tallybus/store/passwords';
import { mapRedisOutage } from '@tallybus/store/redis';
import type { User } from '@tallybus/store/tables/users';
import { hashToken } from '@tallybus/store/tokens';
import type { Redis } from 'ioredis';
import ipaddr from 'ipaddr.js';
import type { Gateway } from '../gateway.ts';
import { type LoginSettings, readLoginSettings } from './settings.ts';

/** Both scripts return the retry delay in milliseconds, or 0. */
const countAttemptScript = `
local count = redis.call('INCR', KEYS[1])
if count == 1 then redis.call('PEXPIRE', KEYS[1], 60000) end
if count <= tonumber(ARGV[1]) then return 0 end
return math.max(redis.call('PTTL', KEYS[1]), 1)`;

// Runs after password verification, so concurrent attempts get no more results than sequential
// ones, and concurrent correct passwords do not trigger the lockout.
const recordResultScript = `
if tonumber(redis.call('GET', KEYS[1]) or 0) >= tonumber(ARGV[1]) then
  return math.max(redis.call('PTTL', KEYS[1]), 1)
end
if ARGV[3] == 'right' then
  redis.call('DEL', KEYS[1])
else
  redis.call('INCR', KEYS[1])
  redis.call('EXPIRE', KEYS[1], ARGV[2])
end
return 0`;

interface PasswordAttempt {
  tenantId: string;
  userName: string;
  /** Undefined for an unknown name, which is also locked out to prevent user enumeration. */
  user: User | undefined;
  password: string;
}

/** Brute-force protection: a rate limit per IP address, and account lockout. */
export class LoginGuard {
  readonly #redis: Redis;
  readonly #settings: LoginSettings;

  constructor({ redis, env }: Gateway) {
    this.#redis = redis;
    this.#settings = readLoginSettings(env);
  }

  async countAttemptFrom(address: string): Promise<void> {
    const key = `tallybus:attempts:${getNetwork(address)}`;
    const maxAttempts = this.#settings.TALLYBUS_ADDRESS_LOGINS_PER_MINUTE;
    const waitMs = await mapRedisOutage(this.#redis.eval(countAttemptScript, 1, key, maxAttempts));
    if (waitMs === 0) return;
    const retryAfterSeconds = Math.ceil(Number(waitMs) / 1000);
    const message = `Too many login attempts from this address. Try again in ${retryAfterSeconds} s.`;
    throw new TallybusError('rate_limited', message, { retryAfterSeconds });
  }

  async checkPassword({ tenantId, userName, user, password }: PasswordAttempt): Promise<boolean> {
    const right = await verifyPassword(password, user?.passwordHash ?? undefined);
    // With the epoch in the key, a password reset lifts the lock without reaching Redis.
    const account = user
      ? `${user.id}:${user.loginEpoch}`
      : hashToken(`${tenantId}:${userName.toLowerCase()}`);
    const { TALLYBUS_LOCKOUT_ATTEMPTS: maxAttempts, TALLYBUS_LOCKOUT_SECONDS: seconds } =
      this.#settings;
    const key = `tallybus:guesses:${account}`;
    const waitMs = await mapRedisOutage(
      this.#redis.eval(recordResultScript, 1, key, maxAttempts, seconds, right ? 'right' : 'wrong'),
    );
    if (waitMs === 0) return right;
    const retryAfterSeconds = Math.ceil(Number(waitMs) / 1000);
    const minutes = Math.ceil(retryAfterSeconds / 60);
    const message = `This account is locked after ${maxAttempts} wrong passwords. Try again in ${minutes} min, or have the password reset.`;
    throw new TallybusError('rate_limited', message, { retryAfterSeconds });
  }
}

/** One IPv6 subscriber has a whole /64 to choose addresses from. */
function getNetwork(address: string): string {
  if (!ipaddr.isValid(address)) return 'unknown';
  const parsed = ipaddr.process(address);
  return parsed instanceof ipaddr.IPv6 ? parsed.parts.slice(0, 4).join(':') : parsed.toString();
}
