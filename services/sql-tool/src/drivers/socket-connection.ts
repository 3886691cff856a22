import { Socket } from 'node:net';
import { TallybusError } from '@tallybus/contracts/errors';
import {
  type Connection,
  type ConnectionSettings,
  cellToString,
  type QueryOptions,
  type QueryOutcome,
  type RowSink,
  type Select,
  type ServerFeatures,
} from './driver.ts';
import { createSelect, createTimeoutError, megabyte } from './read-rows.ts';

/** The protocol-specific part of a connection to an engine that is reached over a TCP socket. */
export interface SocketSession {
  server: ServerFeatures;
  /** The TLS socket, if the session is encrypted. */
  socket: Socket;
  /** When the session's settings may become stale, in milliseconds since 1970. */
  expiresAt: number;
  /** Terminates this session's query when another session executes it. */
  killStatement: string;
  readServerTimezone(): Promise<string>;
  /** Enforces no limits. Rejects with a `ServerError` if the server rejects `sql`. */
  execute(sql: string, sink: RowSink): Promise<void>;
  close(): void;
}

const connectTimeoutMs = 10_000;
const keepAliveMs = 30_000;
const maxRowBytes = 8 * megabyte;
/** Lets the server's own timeout fire first, since it leaves the connection usable. */
const timeoutGraceMs = 500;

/** Implements `Driver.connect`. `openSession` receives a socket that is not yet connected. */
export async function openSocketConnection(
  settings: ConnectionSettings,
  openSession: (settings: ConnectionSettings, socket: Socket) => Promise<SocketSession>,
): Promise<Connection> {
  const socket = new Socket().setNoDelay().setKeepAlive(true, keepAliveMs);
  const timer = setTimeout(() => socket.destroy(new Error('it does not answer')), connectTimeoutMs);
  try {
    return createConnection(await openSession(settings, socket), settings);
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** For the statements that configure a session before it becomes a `Connection`. */
export function createSessionSelect(execute: SocketSession['execute']): Select {
  return async (sql) => {
    const rows: string[][] = [];
    await execute(sql, { columns() {}, row: (cells) => rows.push(cells.map(cellToString)) });
    return rows;
  };
}

function createConnection(session: SocketSession, settings: ConnectionSettings): Connection {
  const { socket } = session;
  return {
    server: session.server,
    isReusable: () => socket.writable && session.expiresAt > Date.now(),
    readServerTimezone: session.readServerTimezone,
    query: (sql, options) => executeWithLimits(session, sql, options),
    pause: () => socket.pause(),
    resume: () => socket.resume(),
    async cancel() {
      // Closing the socket alone would leave the query running on the server.
      socket.destroy();
      const control = await settings.openControlConnection();
      await createSelect(control)(session.killStatement).finally(() => control.close());
    },
    close: session.close,
    destroy: () => socket.destroy(),
  };
}

/** Counts bytes at the socket, before the client library has buffered a complete row. */
function executeWithLimits(
  session: SocketSession,
  sql: string,
  { sink, signal, limits: { maxRows, maxBytes, timeoutSeconds } }: QueryOptions,
): Promise<QueryOutcome> {
  const { socket } = session;
  const rowLimitLabel = `the limit of ${maxRows} rows`;
  let [rowCount, byteCount, bytesInRow] = [0, 0, 0];
  let isPending = true;

  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const settle = (outcome: QueryOutcome | Error): void => {
      isPending = false;
      clearTimeout(timer);
      socket.off('data', countBytes);
      signal?.removeEventListener('abort', abort);
      if (outcome instanceof Error) reject(outcome);
      else resolve(outcome);
    };
    const abort = (): void => settle(signal?.reason);
    const countBytes = (chunk: Buffer): void => {
      byteCount += chunk.length;
      bytesInRow += chunk.length;
      if (bytesInRow > maxRowBytes) settle(createRowSizeError());
      else if (byteCount > maxBytes) {
        settle({ truncatedBy: `the limit of ${maxBytes / megabyte} MB`, needsCancel: true });
      }
    };
    const onRow: RowSink['row'] = (cells) => {
      if (!isPending) return;
      rowCount += 1;
      bytesInRow = 0;
      if (rowCount <= maxRows) sink.row(cells);
      // MySQL's session limit ends most results one row past `maxRows`, so the connection is reusable.
      else if (rowCount > maxRows + 1) settle({ truncatedBy: rowLimitLabel, needsCancel: true });
    };

    const timer = setTimeout(
      () => settle(createTimeoutError(timeoutSeconds)),
      timeoutSeconds * 1000 + timeoutGraceMs,
    );
    signal?.addEventListener('abort', abort);
    socket.on('data', countBytes);
    session.execute(sql, { columns: sink.columns, row: onRow }).then(
      () =>
        settle({
          truncatedBy: rowCount > maxRows ? rowLimitLabel : undefined,
          needsCancel: false,
        }),
      settle,
    );
  });
}

function createRowSizeError(): TallybusError {
  return new TallybusError(
    'too_large',
    `One row is larger than ${maxRowBytes / megabyte} MB. Select fewer columns, or cut long ones with LEFT().`,
  );
}
