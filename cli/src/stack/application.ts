import { connectBus } from '@tallybus/bus/bus';
import { createLogger } from '@tallybus/runtime/logger';
import { combineServices, type Service } from '@tallybus/runtime/service';
import { startTelemetry } from '@tallybus/runtime/telemetry';
import { urlOfDatabase } from '@tallybus/servers/database-url';
import { type Bootstrapped, bootstrap } from '../bootstrap/bootstrap.ts';
import { showFirstPassword } from '../terminal/messages.ts';
import { openStore } from './control-database.ts';
import { withOwnPorts } from './own-ports.ts';
import { startServiceProcess } from './service-process.ts';
import { startInProcess, startServices } from './services.ts';
import type { StackOptions } from './start-stack.ts';

/** Prepares the control database and runs every service, on servers that are already up. */
export async function startApplication({
  env,
  split,
  logFile,
  demo,
}: StackOptions & { demo: boolean }): Promise<Service & Bootstrapped & { url: string }> {
  const logger = createLogger(env, logFile);
  const store = await openStore(env);
  const bootstrapped = await bootstrap(store, {
    env,
    demoDatabaseUrl: demo
      ? urlOfDatabase(env.TALLYBUS_DATABASE_URL ?? '', 'tallybus_demo')
      : undefined,
    showPassword: showFirstPassword,
  });

  if (split) {
    await store.close();
    const services = await startServices((name) =>
      startServiceProcess(name, withOwnPorts(env, name), logger),
    );
    return { ...bootstrapped, ...services };
  }
  const telemetry = await startTelemetry('tallybus', logger);
  const bus = await connectBus({ env, logger, name: 'tallybus' });
  const services = await startInProcess({ bus, store, logger, env });
  const connections = { stop: async () => void (await Promise.all([bus.close(), store.close()])) };
  return {
    ...bootstrapped,
    url: services.url,
    ...combineServices(services, connections, telemetry),
  };
}
