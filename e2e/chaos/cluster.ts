import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { serviceNames } from '@tallybus/cli/stack/services';
import type { Environment } from '@tallybus/runtime/settings';
import { startDatabase } from '@tallybus/servers/database';
import { urlOfDatabase } from '@tallybus/servers/database-url';
import { startNats, startNatsCluster } from '@tallybus/servers/nats';
import type { PrivateServer } from '@tallybus/servers/private-server';
import { ensurePrograms } from '@tallybus/servers/programs';
import { startRedis } from '@tallybus/servers/redis';
import { createConnection } from 'mysql2/promise';
import { ServiceProcess } from './service-process.ts';

/** Servers on loopback, and two processes of every service. */
export interface Cluster {
  env: Environment;
  nats: PrivateServer[];
  mysql: PrivateServer;
  redis: PrivateServer;
  /** Not yet started. */
  services: ServiceProcess[];
  stop(): Promise<void>;
}

interface ClusterOptions {
  folder: string;
  clusteredNats: boolean;
  settings: Environment;
}

export async function startCluster(options: ClusterOptions): Promise<Cluster> {
  const { folder, clusteredNats, settings } = options;
  await ensurePrograms(['nats', 'database', 'redis'], console.error);
  const natsOptions = { folder: join(folder, 'nats') };
  const [nats, mysql, redis] = await Promise.all([
    clusteredNats ? startNatsCluster(natsOptions) : Promise.all([startNats(natsOptions)]),
    startDatabase({ folder: join(folder, 'mysql') }),
    startRedis({ folder: join(folder, 'redis') }),
  ]);
  const administrator = await createConnection(mysql.url);
  await administrator.query('CREATE DATABASE tallybus');
  await administrator.end();

  const env = {
    TALLYBUS_NATS_URL: nats.map(({ url }) => url).join(','),
    TALLYBUS_STREAM_REPLICAS: String(nats.length),
    TALLYBUS_DATABASE_URL: urlOfDatabase(mysql.url, 'tallybus'),
    TALLYBUS_REDIS_URL: redis.url,
    TALLYBUS_SECRET_KEY: randomBytes(24).toString('hex'),
    TALLYBUS_ADMIN_PASSWORD: randomBytes(12).toString('hex'),
    TALLYBUS_PORT: '0',
    ...settings,
  };
  const services = [...serviceNames, ...serviceNames].map(
    (name) => new ServiceProcess(name, env, folder),
  );
  return {
    env,
    nats,
    mysql,
    redis,
    services,
    async stop() {
      await Promise.all([...services, ...nats, mysql, redis].map((part) => part.kill()));
    },
  };
}
