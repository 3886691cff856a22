import { existsSync } from 'node:fs';
import { access, constants, stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Environment } from '@tallybus/runtime/settings';
import { canListen } from '@tallybus/servers/free-port';
import type { DataDirectory, StackConnectionInfo } from '../stack/data-directory.ts';
import { problem } from './problem.ts';

const neededMegabytes = 200;

export async function checkDataDirectory({ path }: DataDirectory): Promise<string> {
  let nearest = path;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const writable = await access(nearest, constants.W_OK).then(
    async () => (await stat(nearest)).isDirectory(),
    () => false,
  );
  if (!writable)
    throw problem(`${nearest} is not a folder that you can write to. Set TALLYBUS_DATA_DIR.`);
  const { bavail, bsize } = await statfs(nearest);
  if (bavail * bsize < neededMegabytes * 2 ** 20) {
    throw problem(
      `${nearest} has less than ${neededMegabytes} MB free. Make room, or set TALLYBUS_DATA_DIR.`,
    );
  }
  return nearest === path ? path : `${path} will be created`;
}

export async function checkGateway(
  card: StackConnectionInfo | undefined,
  env: Environment,
): Promise<string> {
  if (card) {
    const response = await fetch(`${card.url}/readyz`);
    if (response.ok) return `ready at ${card.url}`;
    const { msg } = (await response.json()) as { msg: string };
    throw problem(`${card.url} is not ready: ${msg}`);
  }
  const [host, port] = [env.TALLYBUS_HOST || '127.0.0.1', Number(env.TALLYBUS_PORT || 6039)];
  if (await canListen(port, host)) return `not running; ${host}:${port} is free`;
  // In production the gateway runs by `serve`, which leaves no card.
  if (env.TALLYBUS_NATS_URL) {
    const address = `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
    const signal = AbortSignal.timeout(3000);
    const response = await fetch(`${address}/readyz`, { signal }).catch(() => undefined);
    if (response?.ok) return `ready at ${address}`;
  }
  throw problem(`${host}:${port} is in use. Stop what has it, or set TALLYBUS_PORT.`);
}
