import { identitySchema } from '@tallybus/contracts/identity';
import type { Redis } from 'ioredis';
import { z } from 'zod';
import { mapRedisOutage } from './redis.ts';
import { generateToken, hashToken } from './tokens.ts';

const loginSchema = identitySchema.extend({ epoch: z.int().optional() });

/**
 * `epoch` is the user's `loginEpoch` at authentication. The CLI accesses only Redis, so its logins
 * are assigned an epoch on first use.
 */
export type Login = z.infer<typeof loginSchema>;

export function getLoginKey(digest: string): string {
  return `tallybus:login:${digest}`;
}

export async function startLogin(redis: Redis, login: Login, seconds: number): Promise<string> {
  const token = generateToken();
  await mapRedisOutage(
    redis.set(getLoginKey(hashToken(token)), JSON.stringify(login), 'EX', seconds),
  );
  return token;
}

export async function findLogin(redis: Redis, digest: string): Promise<Login | undefined> {
  const stored = await mapRedisOutage(redis.get(getLoginKey(digest)));
  return stored === null ? undefined : loginSchema.parse(JSON.parse(stored));
}

export async function getLoginTtlMs(redis: Redis, digest: string): Promise<number> {
  return Math.max(0, await mapRedisOutage(redis.pttl(getLoginKey(digest))));
}

export async function endLogin(redis: Redis, digest: string): Promise<void> {
  await mapRedisOutage(redis.del(getLoginKey(digest)));
}
