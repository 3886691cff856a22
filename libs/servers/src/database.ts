import { execFile } from 'node:child_process';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { TallybusError } from '@tallybus/contracts/errors';
import { loadOrCreateSecret, writePrivateFile } from './private-files.ts';
import { PrivateServer, type ServerOptions } from './private-server.ts';
import { ensurePrograms, findProgram, type Program, requireProgram } from './programs.ts';

/** How MariaDB and MySQL differ in being set up. */
interface Flavour {
  args: string[];
  urlOptions: string;
  initialise: { arg: string; input: string };
}

const sharedArgs = [
  '--character-set-server=utf8mb4',
  '--collation-server=utf8mb4_unicode_ci',
  '--lower-case-table-names=1',
  '--innodb-buffer-pool-size=64M',
  '--key-buffer-size=1M',
  '--performance-schema=OFF',
  '--skip-log-bin',
  '--max-connections=500',
  '--max-allowed-packet=256M',
  // The server refuses to run as root unless told to.
  ...(process.getuid?.() === 0 ? ['--user=root'] : []),
];

const unsyncedArgs = ['--innodb-flush-log-at-trx-commit=0', '--skip-innodb-doublewrite'];

/** MariaDB, or MySQL where that is what is installed. The URL has full rights and no database. */
export async function startDatabase(options: ServerOptions): Promise<PrivateServer> {
  const { durable = true } = options;
  const folder = resolve(options.folder);
  const data = join(folder, 'data');
  const program = existsSync(data)
    ? await programThatWrote(data)
    : await requireProgram('database');
  const password = loadOrCreateSecret(join(folder, 'password'));
  const flavour = getFlavour(program, durable);
  const args = ['--no-defaults', ...sharedArgs, ...flavour.args, ...(durable ? [] : unsyncedArgs)];
  // Servers that share a temporary folder delete each other's files when they start.
  args.push(`--tmpdir=${folder}`);
  if (!existsSync(data)) await initialise(program, args, flavour, data);

  const accounts = join(folder, 'accounts.sql');
  writePrivateFile(accounts, accountStatements(password));
  return PrivateServer.launch({
    folder,
    program,
    args: (port) => [
      ...args,
      `--datadir=${data}`,
      `--init-file=${accounts}`,
      '--bind-address=127.0.0.1',
      `--port=${port}`,
      '--skip-name-resolve',
      // Relative to the data, because a socket's path is limited to about 100 bytes.
      '--socket=server.sock',
      '--pid-file=server.pid',
    ],
    url: (port) => `mysql://tallybus:${password}@127.0.0.1:${port}/${flavour.urlOptions}`,
    readyLine: /ready for connections/,
  });
}

/** MariaDB and MySQL cannot open each other's files, and either may have been installed since. */
async function programThatWrote(data: string): Promise<Program> {
  const byMySql = existsSync(join(data, 'mysql.ibd'));
  if (!byMySql) await ensurePrograms(['database']);
  const program = findProgram('database', [byMySql ? 'mysqld' : 'mariadbd']);
  if (program && isMariaDb(program) !== byMySql) return program;
  throw new TallybusError(
    'service_unavailable',
    `${data} was written by ${byMySql ? 'MySQL' : 'MariaDB'}, which is not installed. Install it, or use another data folder.`,
  );
}

/** MariaDB also answers to `mysqld`, through a link. */
function isMariaDb({ path }: Program): boolean {
  return basename(realpathSync(path)) === 'mariadbd';
}

function accountStatements(password: string): string {
  return `DROP USER IF EXISTS root@localhost;
CREATE USER IF NOT EXISTS tallybus@'127.0.0.1' IDENTIFIED BY '${password}';
GRANT ALL ON *.* TO tallybus@'127.0.0.1' WITH GRANT OPTION;
`;
}

/** The data folder appears by a rename, so an interrupted first start leaves nothing half made. */
async function initialise(
  program: Program,
  args: string[],
  { initialise: { arg, input } }: Flavour,
  data: string,
): Promise<void> {
  await mkdir(dirname(data), { recursive: true });
  const draft = await mkdtemp(`${data}-draft-`);
  try {
    const running = promisify(execFile)(program.path, [...args, `--datadir=${draft}`, arg], {
      env: { PATH: process.env.PATH, ...program.env },
    });
    // A server that fails stops reading. Its exit status and output say why.
    running.child.stdin?.on('error', () => {}).end(input);
    await running;
    await rename(draft, data);
  } catch (cause) {
    await rm(draft, { recursive: true, force: true });
    const reason = (cause as { stderr?: string }).stderr || String(cause);
    const message = `${basename(program.path)} could not create its data in ${data}:\n${reason}`;
    throw new TallybusError('service_unavailable', message, { cause });
  }
}

/** Feeds MariaDB its system tables directly: `mariadb-install-db` is slower, and needs a client. */
function getFlavour(program: Program, durable: boolean): Flavour {
  if (!isMariaDb(program)) {
    return {
      args: ['--mysqlx=OFF', '--innodb-redo-log-capacity=32M'],
      // Its login encrypts the password with a key that the client asks for, which is safe on loopback.
      urlOptions: '?allowPublicKeyRetrieval=true',
      initialise: { arg: '--initialize-insecure', input: '' },
    };
  }
  const path = realpathSync(program.path);
  const base = resolve(path, '../..');
  const systemTables = ['share/mariadb', 'share/mysql', 'share']
    .flatMap((share) =>
      ['mariadb', 'mysql'].map((name) => join(base, share, `${name}_system_tables.sql`)),
    )
    .find((file) => existsSync(file));
  if (!systemTables) {
    const message = `${path} has no system tables under ${base}/share. Install MariaDB again.`;
    throw new TallybusError('service_unavailable', message);
  }
  return {
    args: [
      `--basedir=${base}`,
      `--lc-messages-dir=${dirname(systemTables)}`,
      '--innodb-log-file-size=16M',
      '--aria-pagecache-buffer-size=8M',
      '--innodb-use-native-aio=0',
      ...(durable ? [] : ['--debug-no-sync']),
    ],
    urlOptions: '',
    initialise: {
      arg: '--bootstrap',
      input: `CREATE DATABASE mysql;\nUSE mysql;\n${readFileSync(systemTables, 'utf8')}`,
    },
  };
}
