import { setMaxListeners } from 'node:events';
import { TallybusError } from '@tallybus/contracts/errors';
import { runQueue } from '@tallybus/contracts/job';
import { readDrainMs } from '@tallybus/runtime/drain';
import { repeat } from '@tallybus/runtime/repeat';
import type { Service } from '@tallybus/runtime/service';
import { readSettings } from '@tallybus/runtime/settings';
import { connectRedis } from '@tallybus/store/redis';
import { z } from 'zod';
import { buildApp } from './app.ts';
import { removeExpiredLoginStates } from './auth/login-states.ts';
import { removeExpiredGrants } from './auth/oauth/grants.ts';
import { readLoginSettings } from './auth/settings.ts';
import { resources } from './features/list.ts';
import { QueueDepthLimiter } from './features/runs/queue-depth-limiter.ts';
import { RunLimits } from './features/runs/run-limits.ts';
import { StorageMonitor } from './features/runs/storage-monitor.ts';
import type { Gateway } from './gateway.ts';
import { drainConnections } from './http/drain.ts';
import { getReadinessDependencies } from './http/readiness.ts';

const settings = z.object({
  TALLYBUS_HOST: z.string().default('127.0.0.1'),
  TALLYBUS_PORT: z.coerce.number().int().min(0).max(65_535).default(6039),
});

export async function startGateway(
  options: Pick<Gateway, 'bus' | 'store' | 'logger' | 'env'>,
): Promise<Service & { url: string }> {
  const { bus, store, logger, env } = options;
  const { TALLYBUS_HOST: host, TALLYBUS_PORT: port } = readSettings(settings, env);
  const drainMs = readDrainMs(env);
  const ssoKeyDays = readLoginSettings(env).TALLYBUS_OIDC_KEY_DAYS;
  const [jobs, logs] = await Promise.all([bus.openQueue(runQueue), bus.openRunLogs()]);
  const redis = connectRedis(env, logger);
  const limits = new RunLimits({ ...options, redis });
  const queueDepthLimiter = new QueueDepthLimiter({ ...options, jobs });
  const storage = new StorageMonitor({ ...options, logs });
  const stopping = new AbortController();
  const closing = stopping.signal;
  setMaxListeners(0, closing);
  const app = await buildApp({
    ...options,
    redis,
    limits,
    jobs,
    queueDepthLimiter,
    storage,
    logs,
    resources,
    closing,
    ssoKeyDays,
  });
  app.addHook('onClose', async () => redis.disconnect());
  const cleanup = repeat(
    { everyMs: 60_000, purpose: 'delete expired login states and OAuth grants', logger },
    async () => {
      await removeExpiredLoginStates(store.db);
      await removeExpiredGrants(store.db);
    },
  );
  app.addHook('onClose', () => cleanup.stop());
  const probing = repeat({ everyMs: 2000, purpose: 'probe storage', logger }, () =>
    storage.refresh(),
  );
  app.addHook('onClose', () => probing.stop());
  await storage.refresh();

  const url = await app.listen({ host, port }).catch(async (cause: NodeJS.ErrnoException) => {
    await app.close();
    if (cause.syscall !== 'listen') throw cause;
    const message = `Cannot listen on ${host}:${port} (${cause.code}). Set TALLYBUS_PORT or TALLYBUS_HOST.`;
    throw new TallybusError('service_unavailable', message, { cause });
  });
  const dependencies = getReadinessDependencies({ ...options, storage, redis });
  return { url, dependencies, stop: () => drainConnections(app, stopping, drainMs) };
}
