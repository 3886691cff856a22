import { join, resolve } from 'node:path';
import { loadOrCreateSecret, writePrivateFile } from './private-files.ts';
import { PrivateServer, type ServerOptions } from './private-server.ts';
import { requireProgram } from './programs.ts';

export async function startRedis(options: ServerOptions): Promise<PrivateServer> {
  const { durable = true } = options;
  const folder = resolve(options.folder);
  const password = loadOrCreateSecret(join(folder, 'password'));
  // A snapshot, also taken on shutdown, keeps people logged in across a restart.
  const settings = ['bind 127.0.0.1', `requirepass ${password}`, `save ${durable ? '60 1' : '""'}`];
  writePrivateFile(join(folder, 'redis.conf'), settings.join('\n'));
  return PrivateServer.launch({
    folder,
    program: await requireProgram('redis'),
    args: (port) => ['./redis.conf', '--port', String(port)],
    url: (port) => `redis://:${password}@127.0.0.1:${port}`,
    readyLine: /Ready to accept connections/,
  });
}
