import { TallybusClient } from '@tallybus/client/client';
import { defaultTenantId as tenantId } from '@tallybus/contracts/identity';
import type { Environment } from '@tallybus/runtime/settings';
import { createPrivateDatabase, type PrivateDatabase } from '@tallybus/testing/private-database';
import { startTestPlatform, type TestPlatform } from '@tallybus/testing/test-platform';
import { bootstrap } from './bootstrap/bootstrap.ts';
import { issueToken } from './stack/local-login.ts';
import { startServiceProcess } from './stack/service-process.ts';
import { type RunningService, startServiceHere, startServices } from './stack/services.ts';

export interface TestStack extends TestPlatform {
  url: string;
  /** Logged in as `admin`. */
  client: TallybusClient;
  adminId: string;
  adminPassword: string;
  demoAgentId: string;
  /** The agent on `AGENT_DB_URL` if that was given, or else the demo's. */
  defaultAgentId: string;
  demoDatabase: PrivateDatabase;
  /** Stops a service, and starts a new one. Not for the gateway, whose address would change. */
  restart(name: string): Promise<void>;
}

/** What `tallybus up` runs, demo included, on a test platform. For tests and benchmarks only. */
export async function startTestStack(
  extraEnv: Environment = {},
  { split = false, shop = false, without = [] as string[] } = {},
): Promise<TestStack> {
  const adminPassword = extraEnv.TALLYBUS_ADMIN_PASSWORD ?? crypto.randomUUID();
  const [platform, demoDatabase] = await Promise.all([
    startTestPlatform({ ...extraEnv, TALLYBUS_ADMIN_PASSWORD: adminPassword }),
    createPrivateDatabase(),
  ]);
  const { env, store, logger } = platform;
  const { operatorId, demoAgentId, defaultAgentId } = await bootstrap(store, {
    env,
    demoDatabaseUrl: demoDatabase.url,
    shop,
    showPassword: () => {},
  });
  const running = new Map<string, RunningService>();
  const stop = async (name: string): Promise<void> => running.get(name)?.stop();
  const start = async (name: string): Promise<RunningService> => {
    if (without.includes(name)) return { stop: async () => {} };
    const service = await (split
      ? startServiceProcess(name, { ...process.env, ...env }, logger)
      : startServiceHere(name, platform));
    running.set(name, service);
    return { url: service.url, stop: () => stop(name) };
  };
  const services = await startServices(start);
  const token = await issueToken(env, { tenantId, userId: operatorId });
  const client = new TallybusClient({ url: services.url, token });

  return {
    ...platform,
    url: services.url,
    client,
    adminId: operatorId,
    adminPassword,
    demoAgentId: demoAgentId as string,
    defaultAgentId: defaultAgentId as string,
    demoDatabase,
    async restart(name) {
      await stop(name);
      await start(name);
    },
    async stop() {
      client.close();
      await services.stop();
      await demoDatabase.connection.query('DROP USER ?', [`${demoDatabase.name}_reader`]);
      await Promise.all([platform.stop(), demoDatabase.drop()]);
    },
  };
}
