import { bootstrap } from '@tallybus/cli/bootstrap/bootstrap';
import type { Environment } from '@tallybus/runtime/settings';
import { urlOfDatabase } from '@tallybus/servers/database-url';
import { Store } from '@tallybus/store/store';
import { startCluster } from '../../../e2e/chaos/cluster.ts';
import { type Endpoint, startEndpoint } from './endpoint.ts';
import { loadOrders, table } from './workload.ts';

/** What all contenders share: the servers as `up` starts them, the orders and the endpoint. */
export interface Rig {
  folder: string;
  endpoint: Endpoint;
  ordersUrl: string;
  /** For every Tallybus process. */
  env: Environment;
  pids: Record<'mysql' | 'nats' | 'redis', number>;
  agentIds: { model: string; reader: string };
  stop(): Promise<void>;
}

/** One user plays everybody here. The limits are still counted. */
const roomyLimits = {
  TALLYBUS_USER_RUNS_AT_ONCE: '4096',
  TALLYBUS_TENANT_RUNS_AT_ONCE: '4096',
  TALLYBUS_USER_RUNS_PER_MINUTE: '1000000',
  TALLYBUS_TENANT_RUNS_PER_MINUTE: '1000000',
};

export async function startRig(folder: string): Promise<Rig> {
  const [cluster, endpoint] = await Promise.all([
    startCluster({ folder, clusteredNats: false, settings: roomyLimits }),
    startEndpoint(),
  ]);
  const { env, mysql, nats, redis } = cluster;
  const ordersUrl = await loadOrders(mysql.url);

  // The demo is loaded before there is a model, so its agent has only the question reader.
  const store = new Store(env);
  const demoDatabaseUrl = urlOfDatabase(mysql.url, 'demo');
  const demo = await bootstrap(store, { env, demoDatabaseUrl, shop: false, showPassword() {} });
  const source = { AGENT_DB_URL: ordersUrl, AGENT_ALLOWED_TABLES: table };
  const model = { TALLYBUS_MODEL: 'scripted', TALLYBUS_MODEL_URL: endpoint.url };
  const own = await bootstrap(store, { env: { ...env, ...source, ...model }, showPassword() {} });
  await store.close();

  return {
    folder,
    endpoint,
    ordersUrl,
    env,
    pids: { mysql: Number(mysql.pid), nats: Number(nats[0]?.pid), redis: Number(redis.pid) },
    agentIds: { model: String(own.defaultAgentId), reader: String(demo.demoAgentId) },
    stop: cluster.stop,
  };
}
