import { existsSync, writeFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { PrivateServer } from '@tallybus/servers/private-server';
import { withoutRoot } from './private-postgres.ts';

export interface PrivatePgBouncer {
  /** Without credentials. */
  url: string;
  stop(): Promise<void>;
}

const programPath = [...(process.env.PATH?.split(delimiter) ?? []), '/usr/sbin']
  .map((directory) => join(directory, 'pgbouncer'))
  .find((path) => existsSync(path));

/** For `describe.skipIf(!hasPgBouncer)`. TALLYBUS_TEST_POSTGRES=required turns skips into failures. */
export const hasPgBouncer =
  programPath !== undefined || process.env.TALLYBUS_TEST_POSTGRES === 'required';

/** Pools in transaction mode with one server connection, which every client therefore shares. */
export async function startPgBouncer(login: {
  url: string;
  username: string;
  password: string;
}): Promise<PrivatePgBouncer> {
  if (!programPath) throw new Error('PgBouncer is not installed: pgbouncer was not found.');
  const directory = await mkdtemp(join(tmpdir(), 'tallybus-pgbouncer-'));
  const { hostname, port: serverPort, pathname } = new URL(login.url);
  await writeFile(join(directory, 'users.txt'), `"${login.username}" "${login.password}"\n`);
  const [runner, ...runnerArgs] = withoutRoot(directory);
  const getConfiguration = (port: number): string => `[databases]
* = host=${hostname} port=${serverPort}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
default_pool_size = 1
`;
  const server = await PrivateServer.launch({
    folder: directory,
    program: { path: runner, env: {} },
    args(port) {
      // PgBouncer takes its port only from a file.
      writeFileSync(join(directory, 'pgbouncer.ini'), getConfiguration(port));
      return [...runnerArgs, programPath, 'pgbouncer.ini'];
    },
    url: (port) => `postgres://127.0.0.1:${port}${pathname}`,
    readyLine: /process up/,
  });
  return {
    url: server.url,
    async stop() {
      await server.stop();
      await rm(directory, { recursive: true, force: true });
    },
  };
}
