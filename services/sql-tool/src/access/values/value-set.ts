import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { AccessValueSet } from '@tallybus/contracts/access-values';
import type { Database } from '@tallybus/store/database';
import { accessValueChunks } from '@tallybus/store/tables/access-value-chunks';
import { and, eq, inArray } from 'drizzle-orm';
import type { Probe } from './probes.ts';

const averageChunkLength = 2048;
const maxChunkCharacters = 1_000_000;

export function computeDigest(content: unknown): string {
  return hash('sha256', JSON.stringify(content), 'base64url').slice(0, 22);
}

/** Boundaries depend on the values alone, so a changed value changes only the chunk around it. */
export function splitIntoChunks(values: string[]): Map<string, string[]> {
  const chunks: string[][] = [];
  let characterCount = Infinity;
  // By length first, so that ascending ids are appended to the last chunk.
  for (const value of values.toSorted((a, b) => a.length - b.length || (a < b ? -1 : 1))) {
    if (characterCount > maxChunkCharacters || crc32(value) % averageChunkLength === 0) {
      chunks.push([]);
      characterCount = 0;
    }
    chunks.at(-1)?.push(value);
    characterCount += value.length;
  }
  return new Map(chunks.map((chunk) => [computeDigest(chunk), chunk]));
}

/** What a probe returns now. */
export interface ProbeResult {
  probe: string;
  effect: Probe['effect'];
  chunks: Map<string, string[]>;
  checksum?: string;
}

/** One data source's chunks in the control database. A chunk is stored once, under its digest. */
export class ChunkStore {
  readonly #db: Database;
  readonly #dataSourceId: string;

  constructor(db: Database, dataSourceId: string) {
    this.#db = db;
    this.#dataSourceId = dataSourceId;
  }

  async saveChunks(chunks: Map<string, string[]>): Promise<void> {
    const stored = await this.#db
      .select({ digest: accessValueChunks.digest })
      .from(accessValueChunks)
      .where(this.#matchDigests([...chunks.keys()]));
    const storedDigests = new Set(stored.map(({ digest }) => digest));
    for (const [digest, accessValues] of chunks) {
      if (storedDigests.has(digest)) continue;
      const row = { dataSourceId: this.#dataSourceId, digest, accessValues };
      await this.#db.insert(accessValueChunks).ignore().values(row);
    }
  }

  /** Whether `current` admits every row that `earlier` did. */
  async isAccessPreserved(earlier: AccessValueSet, current: ProbeResult): Promise<boolean> {
    if (earlier.probe !== current.probe || earlier.checksum !== current.checksum) return false;
    const earlierDigests = new Set(earlier.chunks);
    const replacedDigests = earlier.chunks.filter((digest) => !current.chunks.has(digest));
    const replaced = await this.#loadChunks(replacedDigests);
    if (replaced.length < replacedDigests.length) return false;
    const earlierValues = new Set(replaced.flat());
    const currentValues = new Set(
      [...current.chunks].flatMap(([digest, values]) => (earlierDigests.has(digest) ? [] : values)),
    );
    return current.effect === 'allow'
      ? earlierValues.isSubsetOf(currentValues)
      : currentValues.isSubsetOf(earlierValues);
  }

  async #loadChunks(digests: string[]): Promise<string[][]> {
    if (digests.length === 0) return [];
    const rows = await this.#db
      .select({ values: accessValueChunks.accessValues })
      .from(accessValueChunks)
      .where(this.#matchDigests(digests));
    return rows.map(({ values }) => values);
  }

  #matchDigests(digests: string[]): ReturnType<typeof and> {
    const { dataSourceId, digest } = accessValueChunks;
    return and(eq(dataSourceId, this.#dataSourceId), inArray(digest, digests));
  }
}
