import { once } from 'node:events';
import { Readable } from 'node:stream';
import type { Cell, Column } from '@tallybus/contracts/report-data';
import { type Connector, createUnavailableError } from '../drivers/connector.ts';
import { type RowSink, ServerError } from '../drivers/driver.ts';
import { createTimeoutError } from '../drivers/read-rows.ts';
import { createTruncationRow, type Sheet } from './sheet.ts';

interface StreamOptions {
  maxRows: number;
  /** The query must begin to give rows within this time. */
  timeoutSeconds: number;
  signal: AbortSignal;
  explain(error: ServerError): Error;
}

export interface StreamedRows extends Sheet {
  /** Settles with the number of rows, once the connection is gone. */
  finished: Promise<number>;
}

/** The server's statement timeout includes the time spent under backpressure. */
const downloadTimeoutSeconds = 30 * 60;

/** Runs a query on a connection of its own, and reads from it only as batches are taken. */
export async function streamRows(
  connector: Connector,
  text: string,
  { maxRows, timeoutSeconds, signal, explain }: StreamOptions,
): Promise<StreamedRows> {
  const limits = {
    maxRows,
    maxBytes: Number.POSITIVE_INFINITY,
    timeoutSeconds: downloadTimeoutSeconds,
  };
  const connection = await connector.open(limits);
  const batches = new Readable({
    objectMode: true,
    highWaterMark: 2,
    read: () => connection.resume(),
  });
  const columns: Column[] = [];
  let batch: Cell[][] = [];
  let count = 0;

  const flush = (): void => {
    const rows = batch;
    batch = [];
    if (rows.length > 0 && !batches.push(rows)) connection.pause();
  };
  const sink: RowSink = {
    columns: (read) => columns.push(...read),
    row(cells) {
      count += 1;
      // A batch holds the rows that the driver delivers synchronously.
      if (batch.push(cells) === 1) queueMicrotask(flush);
    },
  };

  const stop = new AbortController();
  const firstRowTimer = setTimeout(
    () => stop.abort(createTimeoutError(timeoutSeconds)),
    timeoutSeconds * 1000,
  );
  const queryOptions = { limits, sink, signal: AbortSignal.any([signal, stop.signal]) };

  async function read(): Promise<number> {
    let isIdle = false;
    try {
      const { truncatedBy, needsCancel } = await connection.query(text, queryOptions);
      isIdle = !needsCancel;
      if (truncatedBy) batch.push(createTruncationRow(truncatedBy));
      flush();
      batches.push(null);
      return count;
    } catch (error) {
      const failure = error instanceof ServerError ? explain(error) : createUnavailableError(error);
      batches.destroy(failure);
      throw failure;
    } finally {
      if (isIdle) {
        connection.resume();
        connection.close();
      } else await connection.cancel().catch(() => {});
    }
  }

  const finished = read();
  // A failure reaches whoever is reading the batches, or else whoever awaits `finished`.
  finished.catch(() => {});
  batches.on('error', () => {});
  await once(batches, 'readable').finally(() => clearTimeout(firstRowTimer));
  return { columns, batches, finished };
}
