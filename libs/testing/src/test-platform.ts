import { randomBytes } from 'node:crypto';
import { type Bus, connectBus } from '@tallybus/bus/bus';
import { createLogger, type Logger } from '@tallybus/runtime/logger';
import type { Environment } from '@tallybus/runtime/settings';
import { migrate } from '@tallybus/store/migrate';
import { Store } from '@tallybus/store/store';
import { createPrivateDatabase } from './private-database.ts';
import { startTestServer, type TestServer } from './test-servers.ts';

export interface TestPlatform {
  env: Environment;
  bus: Bus;
  store: Store;
  logger: Logger;
  servers: { nats: TestServer; redis: TestServer };
  stop(): Promise<void>;
}

/** What any service needs: its own NATS and Redis, and its own migrated control database. */
export async function startTestPlatform(extraEnv: Environment = {}): Promise<TestPlatform> {
  const [nats, redis, database] = await Promise.all([
    startTestServer('nats'),
    startTestServer('redis'),
    createPrivateDatabase(),
  ]);
  const env = {
    TALLYBUS_NATS_URL: nats.url,
    TALLYBUS_REDIS_URL: redis.url,
    TALLYBUS_DATABASE_URL: database.url,
    TALLYBUS_SECRET_KEY: randomBytes(24).toString('hex'),
    TALLYBUS_PORT: '0',
    TALLYBUS_LOG_LEVEL: process.env.TALLYBUS_LOG_LEVEL ?? 'error',
    ...extraEnv,
  };
  const logger = createLogger(env);
  const store = new Store(env);
  const [bus] = await Promise.all([connectBus({ env, logger, name: 'test' }), migrate(store)]);
  return {
    env,
    bus,
    store,
    logger,
    servers: { nats, redis },
    async stop() {
      await Promise.all([bus.close(), store.close()]);
      await Promise.all([nats.remove(), redis.remove(), database.drop()]);
    },
  };
}
