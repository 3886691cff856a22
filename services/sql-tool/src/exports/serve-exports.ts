import type { Readable } from 'node:stream';
import { readResult } from '@tallybus/authorization/results';
import type { Bus } from '@tallybus/bus/bus';
import { TallybusError } from '@tallybus/contracts/errors';
import { newId } from '@tallybus/contracts/ids';
import { closeExport, openExport, readExport } from '@tallybus/contracts/sql-export';
import { combineServices, type Service } from '@tallybus/runtime/service';
import type { Store } from '@tallybus/store/store';
import type { AuthorizedSchemas } from '../access/authorized-schemas.ts';
import type { QueryAudit } from '../queries/query-audit.ts';
import { createCsvFile } from './csv.ts';
import { createFullSheet, createStoredSheet } from './result-sheets.ts';

interface ExportOptions {
  bus: Bus;
  store: Store;
  views: AuthorizedSchemas;
  audit: QueryAudit;
}

interface Download {
  userId: string;
  controller: AbortController;
  idle?: NodeJS.Timeout;
  parts?: AsyncGenerator<Buffer>;
}

const maxConcurrency = 16;
const maxPerUser = 4;
/** Shorter than MySQL's write timeout for a client that does not read. */
const idleMs = 50_000;
/** In base64, a part still fits in one message. */
const partBytes = 128 * 1024;
/** A worksheet's rows, less the header and the note of truncation. */
const maxRows = { csv: Number.POSITIVE_INFINITY, xlsx: 1_048_574 };

/** Files are pulled part by part from the replica that holds the query. */
export function serveExports({ bus, store, views, audit }: ExportOptions): Service {
  const instance = newId();
  const downloads = new Map<string, Download>();

  function close(exportId: string): void {
    const download = downloads.get(exportId);
    downloads.delete(exportId);
    clearTimeout(download?.idle);
    download?.controller.abort(new TallybusError('cancelled', 'The download was abandoned.'));
  }

  /** Closes the download on failure, or when the idle timeout expires. */
  async function handleRequest<Result>(
    exportId: string,
    signal: AbortSignal,
    work: (download: Download) => Promise<Result>,
  ): Promise<Result> {
    const download = downloads.get(exportId);
    if (!download)
      throw new TallybusError('not_found', 'The download has expired. Start it again.');
    clearTimeout(download.idle);
    signal.addEventListener('abort', () => close(exportId));
    try {
      const result = await work(download);
      download.idle = setTimeout(close, idleMs, exportId).unref();
      return result;
    } catch (error) {
      close(exportId);
      throw error;
    }
  }

  const opening = bus.serve(openExport, ({ identity, resultId, format, whole }, call) => {
    refuseIfBusy([...downloads.values()], identity.userId);
    const exportId = newId();
    downloads.set(exportId, { userId: identity.userId, controller: new AbortController() });
    return handleRequest(exportId, call.signal, async (download) => {
      const { signal } = download.controller;
      const stored = await readResult(store, identity, resultId);
      await audit.recordExportStart(identity, { resultId: stored.id, format, whole });
      const rerun = { views, audit, identity, signal, formatMaxRows: maxRows[format] };
      const write = format === 'csv' ? createCsvFile : (await import('./xlsx.ts')).createXlsxFile;
      const file = write(
        whole ? await createFullSheet(stored, rerun) : createStoredSheet(stored.data),
      );
      // A failure between two reads is thrown by the next one.
      file.on('error', () => {});
      signal.addEventListener('abort', () => file.destroy(signal.reason));
      download.parts = getParts(file);
      return { exportId, instance };
    });
  });

  const reading = bus.serve(
    readExport,
    async ({ exportId }, { signal }) => {
      const next = await handleRequest(exportId, signal, async ({ parts }) => parts?.next());
      if (next?.done === false) return { part: next.value.toString('base64') };
      close(exportId);
      return { part: null };
    },
    { instance },
  );

  const closing = bus.serve(
    closeExport,
    ({ exportId }) => {
      close(exportId);
      return {};
    },
    { instance },
  );

  const abandonAll = { stop: async () => [...downloads.keys()].forEach(close) };
  return combineServices(opening, abandonAll, reading, closing);
}

function refuseIfBusy(downloads: Download[], userId: string): void {
  const own = downloads.filter((download) => download.userId === userId);
  if (downloads.length < maxConcurrency && own.length < maxPerUser) return;
  const message = 'Too many exports are under way. Try again shortly.';
  throw new TallybusError('rate_limited', message, { retryAfterSeconds: 10 });
}

async function* getParts(file: Readable): AsyncGenerator<Buffer> {
  let held = Buffer.alloc(0);
  for await (const chunk of file) {
    held = Buffer.concat([held, chunk]);
    for (; held.length >= partBytes; held = held.subarray(partBytes)) {
      yield held.subarray(0, partBytes);
    }
  }
  if (held.length > 0) yield held;
}
