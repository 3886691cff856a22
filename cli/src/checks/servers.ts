import { once } from 'node:events';
import { connectBus } from '@tallybus/bus/bus';
import { createLogger } from '@tallybus/runtime/logger';
import type { Environment } from '@tallybus/runtime/settings';
import { canFetchPackages } from '@tallybus/servers/debian-packages';
import { findProgram, notInstalled, type ServerKind } from '@tallybus/servers/programs';
import { requireMigrated } from '@tallybus/store/migrate';
import { connectRedis } from '@tallybus/store/redis';
import { sealedColumns } from '@tallybus/store/reseal';
import type { Store } from '@tallybus/store/store';
import { isNotNull } from 'drizzle-orm';
import type { RowDataPacket } from 'mysql2/promise';
import { openStore } from '../stack/control-database.ts';
import { embeddable } from '../stack/embedded-servers.ts';
import { describeFailure } from '../terminal/messages.ts';
import { problem } from './problem.ts';

const logger = createLogger({ TALLYBUS_LOG_LEVEL: 'silent' });
const probes = { nats: probeNats, database: probeDatabase, redis: probeRedis };

/** Tries the server if it has a URL, and otherwise looks for the program that would be started. */
export async function checkServer(kind: ServerKind, env: Environment): Promise<string> {
  const url = env[embeddable[kind].setting];
  if (url) return `${await probes[kind](env)} at ${URL.parse(url.split(',')[0] ?? '')?.host}`;
  const program = findProgram(kind);
  if (program) return `embedded, from ${program.path}`;
  if (canFetchPackages()) return 'embedded; the first start fetches it with apt';
  throw notInstalled([kind]);
}

async function probeNats(env: Environment): Promise<string> {
  const bus = await connectBus({ env, logger, name: 'doctor' });
  try {
    await bus.openRunLogs();
    return 'JetStream answers';
  } catch (error) {
    throw problem(
      `JetStream cannot be used (${describeFailure(error)}). Start nats-server with --jetstream, and check TALLYBUS_STREAM_REPLICAS.`,
    );
  } finally {
    await bus.close();
  }
}

async function probeRedis(env: Environment): Promise<string> {
  const redis = connectRedis(env, logger);
  try {
    await once(redis, 'ready');
    return 'answers';
  } catch (error) {
    throw problem(`Cannot use Redis (${describeFailure(error)}). Check TALLYBUS_REDIS_URL.`);
  } finally {
    redis.disconnect();
  }
}

async function probeDatabase(env: Environment): Promise<string> {
  const store = await openStore(env);
  try {
    await requireMigrated(store);
    await requireRightKey(store);
    const [[server]] = await store.pool.query<RowDataPacket[]>('SELECT VERSION() AS version');
    return `${server?.version}, migrated,`;
  } finally {
    await store.close();
  }
}

async function requireRightKey({ db, secrets }: Store): Promise<void> {
  for (const { column } of sealedColumns) {
    const [stored] = await db
      .select({ sealed: column })
      .from(column.table)
      .where(isNotNull(column))
      .limit(1);
    if (stored?.sealed) secrets.open(stored.sealed);
  }
}
