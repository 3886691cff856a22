import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startDatabase } from '@tallybus/servers/database';
import { startNats } from '@tallybus/servers/nats';
import type { PrivateServer } from '@tallybus/servers/private-server';
import { ensurePrograms, findProgram, type ServerKind } from '@tallybus/servers/programs';
import { startRedis } from '@tallybus/servers/redis';

export interface TestServer {
  url: string;
  /** For a test that stops, kills or restarts it. A container has none. */
  process?: PrivateServer;
  /** Ends the server and deletes its data. */
  remove(): Promise<void>;
}

const starters = { nats: startNats, database: startDatabase, redis: startRedis };

export async function startTestServer(kind: ServerKind): Promise<TestServer> {
  if (!findProgram(kind)) {
    const { startContainer } = await import('./containers.ts');
    return startContainer(kind);
  }
  const folder = await mkdtemp(join(tmpdir(), `tallybus-${kind}-`));
  return asTestServer(await starters[kind]({ folder, durable: false }));
}

export function asTestServer(server: PrivateServer): TestServer {
  return {
    url: server.url,
    process: server,
    async remove() {
      await server.kill();
      await rm(server.folder, { recursive: true, force: true });
    },
  };
}

/** Fetches missing programs. Where that cannot be done, a Docker engine stands in for them. */
export async function prepareTestServers(): Promise<void> {
  try {
    await ensurePrograms(['nats', 'database', 'redis'], console.error);
  } catch (error) {
    const { hasContainerEngine } = await import('./containers.ts');
    if (!(await hasContainerEngine())) throw error;
  }
}
