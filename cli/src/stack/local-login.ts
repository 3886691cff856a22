import type { Identity } from '@tallybus/contracts/identity';
import { createLogger } from '@tallybus/runtime/logger';
import type { Environment } from '@tallybus/runtime/settings';
import { startLogin } from '@tallybus/store/logins';
import { connectRedis } from '@tallybus/store/redis';

/** An evaluation may run for hours. */
const lifeSeconds = 24 * 3600;

/** Whoever can reach the stack's Redis runs the stack, and so needs no password. */
export async function issueToken(env: Environment, identity: Identity): Promise<string> {
  const redis = connectRedis(env, createLogger({ TALLYBUS_LOG_LEVEL: 'silent' }));
  return startLogin(redis, identity, lifeSeconds).finally(() => redis.disconnect());
}
