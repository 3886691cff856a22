import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ConsumerConfig, jetstreamManager, type StreamConfig } from '@nats-io/jetstream';
import { connectToNats } from '@tallybus/bus/connect';
import { createConnection } from 'mysql2/promise';

export interface StreamDump {
  config: StreamConfig;
  consumers: ConsumerConfig[];
  messages: { subject: string; data: string }[];
}

export interface Addresses {
  /** The host and port of the data source's server. */
  sourceHost: string;
  modelUrl: string;
}

export interface Manifest extends Addresses {
  /** An ISO timestamp. */
  recordedAt: string;
  /** The data directory's own files, by name. */
  files: Record<string, string>;
  apiKey: string;
  ids: Record<string, string>;
  /** The release's responses to GET requests, by user name and path. */
  responses: Record<string, Record<string, unknown>>;
}

export interface Fixture extends Manifest {
  databaseDump: string;
  streams: StreamDump[];
}

export function getFixtureDirectory(version: string): string {
  return join(import.meta.dirname, 'fixtures', version);
}

export async function executeScript(databaseUrl: string, sql: string): Promise<void> {
  const connection = await createConnection({ uri: databaseUrl, multipleStatements: true });
  await connection.query(sql).finally(() => connection.end());
}

export function createSourceDatabase(databaseUrl: string): Promise<void> {
  return executeScript(databaseUrl, readFileSync(join(import.meta.dirname, 'source.sql'), 'utf8'));
}

/** Reads a fixture as if it had been recorded just now, against the servers at `addresses`. */
export function readFixture(version: string, addresses: Addresses): Fixture {
  const readText = (name: string) => readFileSync(join(getFixtureDirectory(version), name), 'utf8');
  const recorded: Manifest = JSON.parse(readText('manifest.json'));
  const now = Date.now();
  const readRelocated = (name: string) =>
    shiftTimestamps(readText(name), Date.parse(recorded.recordedAt), now)
      .replaceAll(recorded.sourceHost, addresses.sourceHost)
      .replaceAll(recorded.modelUrl, addresses.modelUrl)
      .replaceAll(getEmbeddingKey(recorded.modelUrl), getEmbeddingKey(addresses.modelUrl));
  return {
    ...JSON.parse(readRelocated('manifest.json')),
    databaseDump: readRelocated('databases.sql'),
    streams: JSON.parse(readRelocated('streams.json')),
  };
}

/** A stored vector's key is a hash of its model's name, URL and extra body. */
function getEmbeddingKey(modelUrl: string): string {
  const identity = JSON.stringify(['topics', modelUrl, {}]);
  return createHash('sha256').update(identity).digest('hex').slice(0, 32);
}

/** Deadlines and expiry times lie within this range of the recording. The source's dates do not. */
const shiftRangeMs = 2 * 86_400_000;

/** The migrator identifies an applied migration by its timestamp, so that one is excluded. */
const epochMilliseconds = /\b\d{13}\b(?<!^INSERT INTO `__drizzle_migrations`.*)/gm;

/** Shifts epoch milliseconds and UTC date-times, in ISO or SQL notation, by `now - recordedAt`. */
function shiftTimestamps(text: string, recordedAt: number, now: number): string {
  // Whole seconds, because some responses have no fraction.
  const offsetMs = Math.floor((now - recordedAt) / 1000) * 1000;
  const shift = (time: number) =>
    Math.abs(time - recordedAt) < shiftRangeMs ? time + offsetMs : time;
  return text
    .replace(epochMilliseconds, (digits) => String(shift(Number(digits))).padStart(13, '0'))
    .replace(/(\d{4}-\d\d-\d\d)([T ])(\d\d:\d\d:\d\d)/g, (_, date, separator, time) =>
      new Date(shift(Date.parse(`${date}T${time}Z`)))
        .toISOString()
        .slice(0, 19)
        .replace('T', separator),
    );
}

export async function restoreStreams(natsUrl: string, streams: StreamDump[]): Promise<void> {
  const connection = await connectToNats({ TALLYBUS_NATS_URL: natsUrl }, 'restore');
  const manager = await jetstreamManager(connection);
  for (const { config, consumers, messages } of streams) {
    await manager.streams.add(config);
    for (const consumer of consumers) await manager.consumers.add(config.name, consumer);
    for (const { subject, data } of messages) await manager.jetstream().publish(subject, data);
  }
  await connection.close();
}

export function writeFiles(directory: string, files: Record<string, string>): void {
  mkdirSync(directory, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(directory, name), text, { mode: 0o600 });
  }
}
