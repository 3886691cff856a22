import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { TallybusError } from '@tallybus/contracts/errors';
import { z } from 'zod';
import { TableChecksum } from './table-checksum.ts';

const cellSchema = z.union([z.string(), z.number(), z.null(), z.object({ base64: z.string() })]);
export type Cell = z.infer<typeof cellSchema>;

/** A backup is gzipped JSON lines: a header, each table followed by its rows, and a trailer. */
const entrySchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('header'), format: z.literal(1), migrationCount: z.int().positive() }),
  z.object({ type: z.literal('table'), name: z.string(), columns: z.array(z.string()) }),
  z.object({ type: z.literal('row'), cells: z.array(cellSchema) }),
  z.object({ type: z.literal('trailer'), checksums: z.record(z.string(), z.string()) }),
]);
export type BackupEntry = z.infer<typeof entrySchema>;

export interface BackupSummary {
  migrationCount: number;
  rowCount: number;
  tables: Map<string, { columns: string[]; checksum: TableChecksum }>;
}

export async function* readBackupEntries(path: string): AsyncGenerator<BackupEntry> {
  const input = pipeline(createReadStream(path), createGunzip(), () => {});
  try {
    for await (const line of createInterface({ input })) {
      // Only "\n" ends an entry: the writer escapes the other separators that readline splits at.
      yield entrySchema.parse(JSON.parse(line));
    }
  } catch (cause) {
    const { syscall, code, message } = cause as NodeJS.ErrnoException;
    if (syscall) throw new TallybusError('invalid_request', `Cannot read ${path} (${code}).`);
    throw createCorruptionError(path, code ? message : 'an entry is malformed');
  } finally {
    input.destroy();
  }
}

export function formatBackupEntry(entry: BackupEntry): string {
  const json = JSON.stringify(entry)
    .replaceAll('\u2028', '\\u2028')
    .replaceAll('\u2029', '\\u2029');
  return `${json}\n`;
}

/** Reads the whole file, and throws unless every table matches its checksum in the trailer. */
export async function verifyBackupFile(path: string): Promise<BackupSummary> {
  const summary: BackupSummary = { migrationCount: 0, rowCount: 0, tables: new Map() };
  let checksum: TableChecksum | undefined;
  let expectedChecksums: Record<string, string> | undefined;
  for await (const entry of readBackupEntries(path)) {
    if (expectedChecksums) throw createCorruptionError(path, 'data follows the trailer');
    if (entry.type === 'header') {
      summary.migrationCount = entry.migrationCount;
    } else if (entry.type === 'table') {
      checksum = new TableChecksum();
      summary.tables.set(entry.name, { columns: entry.columns, checksum });
    } else if (entry.type === 'row') {
      if (!checksum) throw createCorruptionError(path, 'a row precedes its table');
      checksum.add(entry.cells);
      summary.rowCount += 1;
    } else {
      expectedChecksums = entry.checksums;
    }
  }
  if (summary.migrationCount === 0) throw createCorruptionError(path, 'the header is missing');
  if (!expectedChecksums) throw createCorruptionError(path, 'the trailer is missing');
  for (const name of new Set([...Object.keys(expectedChecksums), ...summary.tables.keys()])) {
    if (summary.tables.get(name)?.checksum.toString() === expectedChecksums[name]) continue;
    throw createCorruptionError(path, `table ${name} does not match its checksum`);
  }
  return summary;
}

function createCorruptionError(path: string, reason: string): TallybusError {
  const message = `${path} is not a complete file from "tallybus backup": ${reason}.`;
  return new TallybusError('invalid_request', message);
}
