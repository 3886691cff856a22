import { execFile, execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chownSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { PrivateServer } from '@tallybus/servers/private-server';
import pg from 'pg';

export interface PrivatePostgres {
  /** Holds the administrator's credentials. */
  url: string;
  /** Has full rights, and takes several statements at once. */
  connection: pg.Client;
  /** An account that can only SELECT, from the tables of `public`, also later ones. */
  createReader(): Promise<{ username: string; password: string }>;
  /** Ends the server and deletes its data. */
  drop(): Promise<void>;
}

const debianRoot = '/usr/lib/postgresql';

const programs = [
  ...(existsSync(debianRoot) ? readdirSync(debianRoot) : []).map((v) => join(debianRoot, v, 'bin')),
  ...(process.env.PATH?.split(delimiter) ?? []),
].find((folder) => existsSync(join(folder, 'initdb')) && existsSync(join(folder, 'postgres')));

/** For `describe.skipIf(!hasPostgres)`. TALLYBUS_TEST_POSTGRES=required turns skips into failures. */
export const hasPostgres =
  programs !== undefined || process.env.TALLYBUS_TEST_POSTGRES === 'required';

/** A server of its own with an empty database. It takes a second or two, so start one a file. */
export async function createPrivatePostgres(): Promise<PrivatePostgres> {
  const folder = await mkdtemp(join(tmpdir(), 'tallybus-postgres-'));
  const server = await startPostgres(folder);
  const connection = new pg.Client(server.url);
  await connection.connect();
  return {
    url: server.url,
    connection,
    async createReader() {
      const username = `reader${randomBytes(4).toString('hex')}`;
      const password = randomBytes(16).toString('hex');
      await connection.query(`CREATE USER ${username} PASSWORD '${password}';
        GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${username};
        ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO ${username}`);
      return { username, password };
    },
    async drop() {
      await connection.end();
      // The immediate shutdown: SIGTERM waits for clients, and SIGKILL leaves shared memory behind.
      if (server.running) process.kill(server.pid as number, 'SIGQUIT');
      await server.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

async function startPostgres(folder: string): Promise<PrivateServer> {
  if (!programs) throw new Error('PostgreSQL is not installed: initdb was not found.');
  const password = randomBytes(16).toString('hex');
  writeFileSync(join(folder, 'password'), password);
  const [runner, ...runnerArgs] = withoutRoot(folder);
  const init = '-D data -U postgres --pwfile=password -A scram-sha-256 -E UTF8 --no-locale -N';
  await promisify(execFile)(runner, [...runnerArgs, join(programs, 'initdb'), ...init.split(' ')], {
    cwd: folder,
  });
  const options = ['-D', 'data', '-F', '-h', '127.0.0.1', '-k', ''];
  return PrivateServer.launch({
    folder,
    program: { path: runner, env: {} },
    args: (port) => [...runnerArgs, join(programs, 'postgres'), ...options, '-p', String(port)],
    url: (port) => `postgres://postgres:${password}@127.0.0.1:${port}/postgres`,
    readyLine: /ready to accept connections/,
  });
}

/** The start of a command. PostgreSQL refuses to run as root, so root hands over to `nobody`. */
export function withoutRoot(folder: string): [string, ...string[]] {
  if (process.getuid?.() !== 0) return ['env'];
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
  const [user, group] = [id('-u'), id('-g')];
  chownSync(folder, user, group);
  return ['setpriv', `--reuid=${user}`, `--regid=${group}`, '--clear-groups'];
}
