import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PrivateServer } from '@tallybus/servers/private-server';
import { requireProgram } from '@tallybus/servers/programs';
import { asTestServer, type TestServer } from './test-servers.ts';

/** A NATS server with JetStream and this configuration. Its URL has no credentials. */
export async function startConfiguredNats(configuration: string, env = {}): Promise<TestServer> {
  const folder = await mkdtemp(join(tmpdir(), 'tallybus-nats-'));
  await writeFile(join(folder, 'nats.conf'), `jetstream { store_dir: data }\n${configuration}`);
  const program = await requireProgram('nats');
  const server = await PrivateServer.launch({
    folder,
    program: { ...program, env: { ...program.env, ...env } },
    args: (port) => ['--config', 'nats.conf', '--addr', '127.0.0.1', '--port', String(port)],
    url: (port) => `nats://127.0.0.1:${port}`,
    readyLine: /Server is ready/,
  });
  return asTestServer(server);
}
