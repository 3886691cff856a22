import type { Socket } from 'node:net';
import { isIP } from 'node:net';
import { TallybusError } from '@tallybus/contracts/errors';
import { postgresGuardSettings } from '@tallybus/sql/dialects/postgres/session-settings';
import { quoteLiteral } from '@tallybus/sql/dialects/quoting';
import pg from 'pg';
import {
  type ConnectionSettings,
  type Driver,
  type Select,
  ServerError,
  type ServerFault,
} from '../driver.ts';
import {
  createSessionSelect,
  openSocketConnection,
  type SocketSession,
} from '../socket-connection.ts';
import { identifyTimezone, sampleInstants } from '../timezone-offsets.ts';
import { canWrite, readTables } from './catalog.ts';
import { readOperatorPath } from './extensions.ts';
import { isStatementError, runInTransaction, type TransactionOptions } from './transaction.ts';

export const postgresDriver: Driver = {
  connect: (settings) => openSocketConnection(settings, openSession),
  readTables,
  canWrite,
  buildDryRunStatement: (text) => `EXPLAIN ${text}`,
};

/** An extension that is installed later is noticed as soon as the catalogue would notice a table. */
const operatorPathTtlMs = 60_000;

async function openSession(settings: ConnectionSettings, socket: Socket): Promise<SocketSession> {
  const client = createClient(settings, socket);
  // A connection that fails while idle is noticed by its socket.
  client.on('error', () => client.connection.stream.destroy());
  await client.connect();
  // Behind a pooler, the backend's process id changes with each transaction.
  const applicationName = `'tallybus ${crypto.randomUUID()}'`;
  const baseSettings = [...getSettings(settings), `application_name = ${applicationName}`];
  const createExecutor =
    (options: TransactionOptions): SocketSession['execute'] =>
    (text, sink) =>
      runInTransaction(client, text, sink, options).catch((error) =>
        Promise.reject(asServerError(error)),
      );
  const select = createSessionSelect(createExecutor({ settings: baseSettings }));
  const [[version = '', zoneSetting = ''] = []] = await select(
    "SELECT current_setting('server_version_num')::int / 10000, current_setting('TimeZone')",
  );
  const label = `PostgreSQL ${version}`;
  if (Number(version) < 12) {
    const message = `The data source runs ${label}. Tallybus needs PostgreSQL 12 or later.`;
    throw new TallybusError('source_unavailable', message);
  }
  const operatorPath = await readOperatorPath(select);
  return {
    server: { dialect: 'postgres', label, foldsTableCase: false },
    socket: client.connection.stream as Socket,
    expiresAt: Date.now() + operatorPathTtlMs,
    killStatement: `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE application_name = ${applicationName}`,
    readServerTimezone: () => identifyTimezone(zoneSetting, () => readOffsets(select)),
    execute: createExecutor({
      settings: [...baseSettings, ...getTimezoneSettings(settings.timezone)],
      operatorPath,
    }),
    close: () => void client.end(),
  };
}

function createClient(settings: ConnectionSettings, socket: Socket): pg.Client {
  const { host, port, database, tls } = settings.address;
  const servername = isIP(host) ? undefined : host;
  return new pg.Client({
    host: settings.checkedHost,
    port,
    database,
    stream: () => socket,
    user: settings.username,
    // As a function, so that an empty one does not fall back to PGPASSWORD or ~/.pgpass.
    password: () => settings.password,
    ssl: tls !== 'off' && { rejectUnauthorized: tls === 'verify', host, servername },
    application_name: 'tallybus',
  });
}

function getSettings({ timeoutSeconds }: ConnectionSettings): string[] {
  return [
    ...postgresGuardSettings,
    `statement_timeout = ${timeoutSeconds * 1000}`,
    "DateStyle = 'ISO'",
    'extra_float_digits = 1',
    "bytea_output = 'hex'",
  ];
}

function getTimezoneSettings(timezone: string | undefined): string[] {
  if (timezone === undefined) return [];
  const zone = quoteLiteral(timezone, 'postgres');
  // As plain text, an offset is read by the POSIX rule, with its sign reversed.
  return [`TIME ZONE ${/^[+-]/.test(timezone) ? `INTERVAL ${zone} HOUR TO MINUTE` : zone}`];
}

/** The session's offset in minutes at each of `sampleInstants`. */
async function readOffsets(select: Select): Promise<number[]> {
  const rows = await select(`
    SELECT EXTRACT(timezone FROM to_timestamp(milliseconds / 1000))::int / 60
    FROM unnest('{${sampleInstants}}'::bigint[]) WITH ORDINALITY AS samples (milliseconds, n) ORDER BY n`);
  return rows.map(([offset]) => Number(offset));
}

const faults = new Map<string | undefined, ServerFault>([
  ['42703', 'unknown_column'],
  ['42P01', 'unknown_table'],
  ['42501', 'denied'],
  ['57014', 'timeout'],
]);

/** An error's detail may quote whole rows, so only its message and hint go on. */
function asServerError(error: Error): Error {
  if (!isStatementError(error)) return error;
  const fault = faults.get(error.code) ?? 'other';
  const name = /"(.*?)"|column ([^\s"]+)|(\S+)$/.exec(error.message)?.slice(1).find(Boolean);
  // For an unknown column the hint may name a hidden one, and the caller lists the columns anyway.
  const hint = fault === 'other' && error.hint ? `. ${error.hint}` : '';
  return new ServerError(fault, error.message + hint, name?.split('.').at(-1));
}
