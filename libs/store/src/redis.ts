import { TallybusError } from '@tallybus/contracts/errors';
import type { Logger } from '@tallybus/runtime/logger';
import { type Environment, readSettings } from '@tallybus/runtime/settings';
import { Redis } from 'ioredis';
import { z } from 'zod';

const settings = z.object({ TALLYBUS_REDIS_URL: z.url({ protocol: /^rediss?$/ }) });

/** Reconnects indefinitely, while each command times out after `commandTimeout`. */
export function connectRedis(env: Environment, logger: Logger): Redis {
  const redis = new Redis(readSettings(settings, env).TALLYBUS_REDIS_URL, {
    commandTimeout: 3000,
    retryStrategy: (attempt) => Math.min(attempt * 50, 1000),
  });
  redis.on('error', (err) => logger.warn({ err }, 'Redis is unreachable'));
  return redis;
}

/** Maps a Redis failure to `service_unavailable`, so that clients retry and keep their token. */
export function mapRedisOutage<Reply>(command: Promise<Reply>): Promise<Reply> {
  return command.catch((cause: unknown) => {
    const message = 'Redis is unavailable, so logins and limits cannot be checked. Try again soon.';
    throw new TallybusError('service_unavailable', message, { cause, retryAfterSeconds: 2 });
  });
}
