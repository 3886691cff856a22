import { LRUCache } from 'lru-cache';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';
import type { VisibleTable } from '../access/visible-tables.ts';
import type { DataSourceClient } from '../drivers/data-source-client.ts';
import { megabyte } from '../drivers/read-rows.ts';
import { listProfiledColumns } from './profiled-columns.ts';
import { readProfile, type TableProfile } from './read-profile.ts';
import { TableScanner } from './table-scanner.ts';
import { readValueIndexes, type TableIndexes } from './value-index/read-indexes.ts';

interface Entry {
  profile?: TableProfile;
  profileExpiresAt: number;
  profileDueAt: number;
  indexDueAt: number;
  isLoading: boolean;
}

const refreshIntervalMs = 5 * 60_000;
const retryDelayMs = 15_000;
/** A row may stop passing a filter, so a filtered table's profile expires soon. */
const filteredMaxAgeMs = 2 * refreshIntervalMs;
const maxAgeMs = 3_600_000;
/** A refresh waits at least this many times as long as the previous queries took. */
const backoffFactor = 100;
const maxConcurrentLoads = 200;

const caches = new WeakMap<DataSourceClient, ProfileCache>();
const cacheKeys = new WeakMap<VisibleTable, string>();

/** Shared by all sources. An evicted index is rebuilt only when it is due, so it cannot thrash. */
const indexes = new LRUCache<Entry, TableIndexes>({
  maxSize: 256 * megabyte,
  ttl: 24 * maxAgeMs,
  sizeCalculation: (byColumn) => byColumn.values().reduce((sum, it) => sum + it.byteLength, 1),
});

/** One source's profiles and value indexes. Users who read the same rows and columns share them. */
export class ProfileCache {
  readonly #entries = new LRUCache<string, Entry>({
    max: 5000,
    dispose: (entry) => indexes.delete(entry),
  });
  #loadCount = 0;
  /** When a question last asked for profiles, in milliseconds since the epoch. */
  usedAt = 0;

  static of({ source }: Pick<AuthorizedSchema, 'source'>): ProfileCache {
    return caches.getOrInsertComputed(source, () => new ProfileCache());
  }

  /** Returns the profiles that are ready, and never waits for one that is being built. */
  async getProfiles(
    view: AuthorizedSchema,
    tables: VisibleTable[],
  ): Promise<Map<VisibleTable, TableProfile>> {
    const profiles = new Map<VisibleTable, TableProfile>();
    if (!view.sampleValues) return profiles;
    this.usedAt = Date.now();
    for (const table of tables) {
      const profile = this.peekProfile(table);
      if (!profile) continue;
      const { accessValues } = profile;
      const isGranted =
        !accessValues.size || (await view.accessValues.isStillGranted(accessValues));
      if (isGranted) profiles.set(table, profile);
      else this.#entries.delete(getCacheKey(table));
    }
    this.startRefresh(view, tables);
    return profiles;
  }

  /** An index may hold a value that is no longer visible, so the caller must verify its matches. */
  getIndexes(table: VisibleTable): TableIndexes | undefined {
    const entry = this.#entries.get(getCacheKey(table));
    return entry && indexes.get(entry);
  }

  /** The unexpired profile, without a check of its access values. */
  peekProfile(table: VisibleTable): TableProfile | undefined {
    const entry = this.#entries.get(getCacheKey(table));
    return entry && entry.profileExpiresAt >= Date.now() ? entry.profile : undefined;
  }

  /** Starts to build what is missing or due. */
  startRefresh(view: AuthorizedSchema, tables: VisibleTable[]): void {
    if (!view.sampleValues) return;
    for (const table of tables) {
      if (this.#loadCount >= maxConcurrentLoads) return;
      const key = getCacheKey(table);
      const entry = this.#entries.get(key) ?? createEntry();
      if (entry.isLoading || entry.profileDueAt > Date.now()) continue;
      this.#entries.set(key, entry);
      entry.isLoading = true;
      this.#loadCount += 1;
      void loadEntry(entry, view, table).finally(() => {
        entry.isLoading = false;
        this.#loadCount -= 1;
      });
    }
  }
}

function createEntry(): Entry {
  return { profileExpiresAt: 0, profileDueAt: 0, indexDueAt: 0, isLoading: false };
}

function getCacheKey(table: VisibleTable): string {
  return cacheKeys.getOrInsertComputed(table, () => {
    const { name, rowFilter, fingerprint, primaryKey, columns } = table;
    const access = rowFilter && [rowFilter, fingerprint, table.getInheritanceSnapshot()];
    return JSON.stringify([name, access, primaryKey, columns.length, listProfiledColumns(table)]);
  });
}

async function loadEntry(entry: Entry, view: AuthorizedSchema, table: VisibleTable): Promise<void> {
  const scanner = new TableScanner(view, table);
  const getDueTime = (minDelayMs: number, { elapsedMs }: TableScanner): number =>
    Date.now() + Math.max(minDelayMs, backoffFactor * elapsedMs);
  try {
    const startedAt = Date.now();
    const { profile, sample } = await readProfile(scanner, table);
    entry.profile = profile;
    entry.profileExpiresAt = startedAt + (table.rowFilter ? filteredMaxAgeMs : maxAgeMs);
    entry.profileDueAt = Math.min(
      getDueTime(refreshIntervalMs, scanner),
      (startedAt + entry.profileExpiresAt) / 2,
    );
    if (!sample.isComplete && entry.indexDueAt > Date.now()) return;
    const indexScanner = new TableScanner(view, table);
    indexes.set(entry, await readValueIndexes(indexScanner, table, profile, sample));
    entry.indexDueAt = getDueTime(refreshIntervalMs, indexScanner);
  } catch {
    // Questions work without a profile, and report an unreachable source themselves.
    entry.profileDueAt = getDueTime(retryDelayMs, scanner);
  }
}
