import { setTimeout as sleep } from 'node:timers/promises';
import type { Service } from '@tallybus/runtime/service';
import type { Environment } from '@tallybus/runtime/settings';
import { startDatabase } from '@tallybus/servers/database';
import { urlOfDatabase } from '@tallybus/servers/database-url';
import { startNats } from '@tallybus/servers/nats';
import { readIfPresent } from '@tallybus/servers/private-files';
import type { PrivateServer } from '@tallybus/servers/private-server';
import { ensurePrograms, type ServerKind, serverKinds } from '@tallybus/servers/programs';
import { startRedis } from '@tallybus/servers/redis';
import { showFailure, showProgress } from '../terminal/messages.ts';
import type { DataDirectory } from './data-directory.ts';

export const embeddable = {
  nats: { label: 'NATS', setting: 'TALLYBUS_NATS_URL', start: startNats },
  database: { label: 'MySQL', setting: 'TALLYBUS_DATABASE_URL', start: startDatabase },
  redis: { label: 'Redis', setting: 'TALLYBUS_REDIS_URL', start: startRedis },
} satisfies Record<ServerKind, object>;

export interface EmbeddedServers extends Service {
  /** The URLs of the servers that were started, and the key that goes with an embedded database. */
  settings: Environment;
}

/** Starts, side by side, those of the wanted servers that have no URL set. */
export async function startEmbeddedServers(
  folder: DataDirectory,
  env: Environment,
  wanted: readonly ServerKind[] = serverKinds,
): Promise<EmbeddedServers> {
  const kinds = wanted.filter((kind) => !env[embeddable[kind].setting]);
  await ensurePrograms(kinds, showProgress);
  const labels = kinds.map((kind) => embeddable[kind].label).join(', ');
  if (labels) showProgress(`Starting ${labels} in ${folder.path}`);

  const settings: Environment = {};
  const servers = await Promise.all(
    kinds.map(async (kind) => {
      const { start, setting, label } = embeddable[kind];
      const server = await start({ folder: folder.file(kind) });
      settings[setting] =
        kind === 'database' ? await createControlDatabase(server.url) : server.url;
      return keepRunning(server, label);
    }),
  );
  const stop = async (): Promise<void> => {
    await Promise.all(servers.map((server) => server.stop()));
  };
  if (kinds.includes('database') && !env.TALLYBUS_SECRET_KEY) {
    try {
      const keyPath = folder.file('secret-key');
      settings.TALLYBUS_SECRET_KEY = await loadSecretKey(keyPath, { ...env, ...settings });
    } catch (error) {
      await stop();
      throw error;
    }
  }
  return { settings, stop };
}

async function loadSecretKey(path: string, env: Environment): Promise<string> {
  return (
    readIfPresent(path) ?? (await import('./embedded-secret-key.ts')).createSecretKey(path, env)
  );
}

async function createControlDatabase(serverUrl: string): Promise<string> {
  const { prepareControlDatabase } = await import('./embedded-database.ts');
  await prepareControlDatabase(serverUrl, 'tallybus');
  return urlOfDatabase(serverUrl, 'tallybus');
}

/** A server that crashes comes back on its port, where the services reconnect to it. */
function keepRunning(server: PrivateServer, label: string): Service {
  const stopping = new AbortController();
  const watching = (async (): Promise<void> => {
    while (await sleep(500, true, { signal: stopping.signal }).catch(() => false)) {
      if (server.running) continue;
      showProgress(`${label} died. Starting it again`);
      await server.start().catch(showFailure);
    }
  })();
  return {
    async stop() {
      stopping.abort();
      await watching;
      await server.stop();
    },
  };
}
