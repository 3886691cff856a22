import { type Bus, connectBus } from '@tallybus/bus/bus';
import { Health } from '@tallybus/runtime/health';
import { createLogger } from '@tallybus/runtime/logger';
import type { Dependencies } from '@tallybus/runtime/readiness';
import type { Environment } from '@tallybus/runtime/settings';
import { startTelemetry } from '@tallybus/runtime/telemetry';
import { requireMigrated } from '@tallybus/store/migrate';
import { createSecretKeyCheck } from '@tallybus/store/secret-key-check';
import type { Store } from '@tallybus/store/store';
import { openStore } from '../stack/control-database.ts';
import { loadService } from '../stack/services.ts';
import { waitFor } from '../stack/wait-for.ts';
import { stopSignal } from '../stop-signal.ts';

/** These are never given the database or the key. */
const storeless = ['chart'];

export async function serve(name: string): Promise<void> {
  const { env } = process;
  const logger = createLogger(env).child({ service: name });
  const stopped = stopSignal();
  const health = new Health();
  await health.listen(env);
  const telemetry = await startTelemetry(`tallybus-${name}`, logger);

  const waiting = { logger, health };
  const prepared = await Promise.race([
    stopped,
    Promise.all([
      loadService(name),
      waitFor(() => connectBus({ env, logger, name }), waiting),
      storeless.includes(name) ? undefined : waitFor(() => openMigratedStore(env), waiting),
    ]),
  ]);
  if (!prepared) return;
  const [start, bus, store] = prepared;
  health.notReady('Starting.');
  const service = await start({ bus, logger, env, store: store as Store });
  health.readyWhile(service.dependencies ?? getDependencies(bus, store));
  logger.info({ url: service.url }, 'ready');
  // Under `up --split`, the parent waits for this.
  process.send?.({ url: service.url });

  await stopped;
  health.notReady('Draining.');
  await service.stop();
  await Promise.all([bus.close(), store?.close()]);
  await telemetry.stop();
  await health.stop();
}

async function openMigratedStore(env: Environment): Promise<Store> {
  const store = await openStore(env);
  try {
    await requireMigrated(store);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

function getDependencies(bus: Bus, store: Store | undefined): Dependencies {
  return {
    NATS: () => bus.flush(),
    queues: () => bus.checkQueues(),
    // The key check queries MySQL on every call.
    ...(store && { MySQL: createSecretKeyCheck(store) }),
  };
}
