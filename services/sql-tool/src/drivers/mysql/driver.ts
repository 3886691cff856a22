import { once } from 'node:events';
import type { Socket } from 'node:net';
import { isLoopbackHost } from '@tallybus/runtime/outbound-ranges';
import { quoteLiteral } from '@tallybus/sql/dialects/quoting';
import { guardSessionSettings } from '@tallybus/sql/dialects/session-settings';
import mysql, { type FieldPacket, type QueryError } from 'mysql2';
import {
  type ConnectionSettings,
  type Driver,
  type RowSink,
  ServerError,
  type ServerFault,
} from '../driver.ts';
import {
  createSessionSelect,
  openSocketConnection,
  type SocketSession,
} from '../socket-connection.ts';
import { canWrite, readTables } from './catalog.ts';
import { formatQuotient, isQuotient, quotientScale } from './quotients.ts';
import { identifyServer } from './server.ts';
import { type ColumnDecoder, castBitsToNumber, getColumnDecoder } from './values.ts';
import { markSessionOffsetColumns, readServerTimezone, setZone } from './zone.ts';

export const mysqlDriver: Driver = {
  connect: (settings) => openSocketConnection(settings, openSession),
  async readTables(select, schema, server) {
    const tables = await readTables(select, schema, server);
    const range = server.historicalOffsetRange;
    if (range) await markSessionOffsetColumns(select, schema, tables, range);
    return tables;
  },
  canWrite,
  // EXPLAIN may run subqueries, and needs a further privilege for views.
  buildDryRunStatement: (text) => `PREPARE dry_run FROM ${quoteLiteral(text, 'mysql')}`,
};

/** `stream` is the TLS socket once the handshake has made one. */
type Client = mysql.Connection & { stream: Socket };

async function openSession(settings: ConnectionSettings, socket: Socket): Promise<SocketSession> {
  const client = openClient(settings, socket);
  // A connection that fails while idle is noticed by its socket.
  client.on('error', () => client.stream.destroy());
  await once(client, 'connect');
  const execute: SocketSession['execute'] = (sql, sink) => executeStatement(client, sql, sink);
  const select = createSessionSelect(execute);

  const [[version = '', lowerCaseNames, id, inNamedZone, zoneSetting = ''] = []] = await select(
    `SELECT VERSION(), @@lower_case_table_names, CONNECTION_ID(),
      CONVERT_TZ('2020-01-01', '+00:00', 'Europe/London'), @@session.time_zone`,
  );
  const { dialect, label } = identifyServer(version);
  // Both end a recursion after 1,000 steps: MySQL with an error, but MariaDB with the rows so far.
  const limits =
    dialect === 'mariadb'
      ? `max_statement_time = ${settings.timeoutSeconds}, max_recursive_iterations = 4294967295`
      : `max_execution_time = ${settings.timeoutSeconds * 1000}, cte_max_recursion_depth = 1000000`;
  // MySQL cuts GROUP_CONCAT at 1 KB by default, with only a warning.
  await select(
    `SET NAMES utf8mb4, autocommit = 1, ${limits}, div_precision_increment = ${quotientScale},
      sql_select_limit = ${settings.rowLimit}, group_concat_max_len = 1073741824`,
  );
  for (const statement of guardSessionSettings(dialect)) await select(statement);
  await select('SET SESSION TRANSACTION READ ONLY');
  const { usableUntil, inSourceZone, shifts, historicalOffsetRange } = await setZone(
    select,
    settings.timezone,
  );

  return {
    server: {
      dialect,
      label,
      foldsTableCase: lowerCaseNames !== '0',
      historicalOffsetRange,
      missingZones: inNamedZone && !shifts ? undefined : { shifts },
      exactExpression: (column) => castBitsToNumber(column) ?? inSourceZone?.(column),
    },
    socket: client.stream,
    expiresAt: usableUntil,
    killStatement: `KILL ${Number(id)}`,
    readServerTimezone: () => readServerTimezone(select, zoneSetting),
    execute,
    close: () => client.end(() => client.stream.destroy()),
  };
}

function openClient(settings: ConnectionSettings, socket: Socket): Client {
  const { address, checkedHost, username, password } = settings;
  const verifies = address.tls === 'verify';
  return mysql.createConnection({
    host: address.host,
    port: address.port,
    stream: socket.connect(address.port, checkedHost),
    user: username,
    password,
    charset: 'utf8mb4_general_ci',
    ssl:
      address.tls === 'off'
        ? undefined
        : { rejectUnauthorized: verifies, verifyIdentity: verifies },
    allowPublicKeyRetrieval: address.allowPublicKeyRetrieval || isLoopbackHost(checkedHost),
    flags: ['-LOCAL_FILES'],
    rowsAsArray: true,
    trace: false,
  }) as Client;
}

function executeStatement(client: Client, sql: string, sink: RowSink): Promise<void> {
  return new Promise((resolve, reject) => {
    let decoders: ColumnDecoder[] | undefined;
    const onClose = (): void => reject(new Error('The connection was lost.'));
    client.stream.once('close', onClose);
    client
      .query({ sql, typeCast: false })
      .on('fields', (fields: FieldPacket[] | undefined) => {
        const read = fields?.map((field) => ({ name: field.name, ...getFieldDecoder(field, sql) }));
        decoders = read;
        if (read) sink.columns(read.map(({ name, type }) => ({ name, type })));
      })
      .on('result', (row) => {
        if (!decoders) return;
        const values = row as unknown as (Buffer | null)[];
        try {
          sink.row(decoders.map(({ read }, index) => (values[index] ? read(values[index]) : null)));
        } catch (error) {
          client.stream.destroy();
          reject(error);
        }
      })
      .on('error', (error) => reject(asServerError(error)))
      .on('end', () => {
        client.stream.off('close', onClose);
        resolve();
      });
  });
}

function getFieldDecoder(field: FieldPacket, sql: string): ColumnDecoder {
  const decoder = getColumnDecoder(field);
  if (!isQuotient(field, decoder.type, sql)) return decoder;
  return { ...decoder, read: (bytes) => formatQuotient(bytes.toString()) };
}

const faults = new Map<number | undefined, ServerFault>([
  [1054, 'unknown_column'],
  [1046, 'unknown_table'],
  [1146, 'unknown_table'],
  [1044, 'denied'],
  [1142, 'denied'],
  [1143, 'denied'],
  [1969, 'timeout'],
  [3024, 'timeout'],
]);

function asServerError(error: QueryError): Error {
  if (error.fatal || error.sqlState === undefined) return error;
  const subject = /'(.*?)'/.exec(error.message)?.[1]?.split('.').at(-1);
  return new ServerError(faults.get(error.errno) ?? 'other', error.message, subject);
}
