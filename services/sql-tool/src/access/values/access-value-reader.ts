import { isDeepStrictEqual } from 'node:util';
import { mayReadAccessTable } from '@tallybus/authorization/access-values';
import type { Grant } from '@tallybus/authorization/grant';
import type { AccessValueSet } from '@tallybus/contracts/access-values';
import type { Policy } from '@tallybus/contracts/data-access';
import { bindRowFilter } from '@tallybus/sql/guard/row-filter';
import type { Database } from '@tallybus/store/database';
import { LRUCache } from 'lru-cache';
import { ServerError } from '../../drivers/driver.ts';
import { createTimeoutError } from '../../drivers/read-rows.ts';
import type { AuthorizedSchema } from '../authorized-schema.ts';
import { createPolicyError } from '../policy-error.ts';
import type { VisibleTable } from '../visible-tables.ts';
import { type Probe, planProbes } from './probes.ts';
import { mayJoinAccessTable, planRowProbes } from './row-probes.ts';
import { type BoundProbe, runBoundedProbe, runProbe } from './run-probe.ts';
import { ChunkStore, computeDigest, type ProbeResult } from './value-set.ts';

/** By table name. A table has an entry if its filters, own or inherited, depend on an access table. */
export type AccessValuesByTable = ReadonlyMap<string, AccessValueSet[]>;

/** One predicate of one filter. */
interface Predicate {
  filter: string;
  candidates: [BoundProbe, ...BoundProbe[]];
  /** It reads the rows that pass the filter, rather than a subquery's values. */
  isRowProbe: boolean;
  /** Digests of the chunks that this replica last saved for it. */
  savedChunks?: string;
}

interface CacheEntry {
  result: ProbeResult;
  /** Recent verdicts against `result`, by the digest of the earlier value set. */
  verdicts: LRUCache<string, boolean>;
}

/** The longest delay before a revoked grant takes effect, beyond the probe's own duration. */
const maxAgeMs = 20_000;
const rejectionTtlMs = 1000;
/** More visible rows than this are data rather than grants, and too costly to read for each query. */
const maxGrantRowCount = 10_000;
const oversizedRowProbes = new LRUCache<Predicate, true>({ max: 5000, ttl: 600_000 });

const cache = new LRUCache<Predicate, CacheEntry>({
  ttl: maxAgeMs,
  ttlAutopurge: true,
  max: 5000,
  maxSize: 2_000_000,
  sizeCalculation: ({ result }) => result.chunks.values().reduce((sum, it) => sum + it.length, 1),
});

/** Reads what a view's row filters read from access tables, and compares it with earlier values. */
export class AccessValueReader {
  readonly #view: AuthorizedSchema;
  readonly #grant: Grant;
  readonly #chunks: ChunkStore;
  readonly #predicates = new Map<Policy, Predicate[]>();

  constructor(view: AuthorizedSchema, grant: Grant, db: Database) {
    this.#view = view;
    this.#grant = grant;
    this.#chunks = new ChunkStore(db, grant.source.id);
  }

  /**
   * Calls `read`, and records the access values before and after it. Cached values would miss a
   * grant that was just added, and its revocation would then withhold nothing.
   */
  async recordDuring<Value>(
    tables: VisibleTable[],
    read: () => Promise<Value>,
  ): Promise<{ value: Value; accessValues: AccessValuesByTable }> {
    const before = await this.recordValues(tables);
    const value = await read();
    return { value, accessValues: mergeAccessValues([before, await this.recordValues(tables)]) };
  }

  async recordValues(tables: VisibleTable[]): Promise<AccessValuesByTable> {
    const recorded = new Map<Predicate, Promise<AccessValueSet | undefined>>();
    const recordOnce = (predicate: Predicate): Promise<AccessValueSet | undefined> =>
      recorded.getOrInsertComputed(predicate, () => this.#recordPredicate(predicate));
    const byTable = new Map<string, AccessValueSet[]>();
    for (const table of tables) {
      for (const name of [table.name, ...(table.inheritedFrom ?? [])]) {
        for (const policy of this.#grant.getTablePolicies(name)) {
          const { rowFilter = '' } = policy;
          let needsRows = name !== table.name || mayJoinAccessTable(table, rowFilter);
          if (!rowFilter.trim() || !(needsRows || mayReadAccessTable(policy))) continue;
          const valueSets = byTable.getOrInsert(table.name, []);
          for (const predicate of this.#listPredicates(policy)) {
            if (predicate.isRowProbe && !needsRows) continue;
            const valueSet = await recordOnce(predicate);
            if (!valueSet) continue;
            valueSets.push(valueSet);
            if (predicate.isRowProbe) needsRows = false;
          }
        }
      }
    }
    return byTable;
  }

  /** Whether the access tables still grant all that `valueSets` did. Throws if they are unreadable. */
  async verifyValues(valueSets: AccessValueSet[]): Promise<boolean> {
    for (const valueSet of valueSets) {
      // A filter that no longer applies to the user restricts nothing.
      const policy = this.#grant.policies.find((it) => getFilterKey(it) === valueSet.filter);
      if (!policy) continue;
      const predicate = this.#listPredicates(policy).find(({ candidates }) =>
        candidates.some(({ key }) => key === valueSet.probe),
      );
      if (!predicate || !(await this.#verifyPredicate(predicate, valueSet))) return false;
    }
    return true;
  }

  /** For cached rows: whether they may still be shown. False if that cannot be verified. */
  async isStillGranted(accessValues: AccessValuesByTable): Promise<boolean> {
    return this.verifyValues([...accessValues.values()].flat()).catch(() => false);
  }

  async #verifyPredicate(predicate: Predicate, valueSet: AccessValueSet): Promise<boolean> {
    const digest = computeDigest(valueSet);
    const cached = cache.get(predicate);
    const knownVerdict = cached?.verdicts.get(digest);
    if (knownVerdict !== undefined) return knownVerdict;
    let entry = cached ?? (await this.#refresh(predicate));
    let isValid = await this.#chunks.isAccessPreserved(valueSet, entry.result);
    // Another replica may have recorded `valueSet` after a grant that is newer than our cache.
    if (!isValid && cached) {
      entry = await this.#refresh(predicate);
      isValid = await this.#chunks.isAccessPreserved(valueSet, entry.result);
    }
    entry.verdicts.set(digest, isValid, { ttl: isValid ? maxAgeMs : rejectionTtlMs });
    return isValid;
  }

  async #recordPredicate(predicate: Predicate): Promise<AccessValueSet | undefined> {
    if (oversizedRowProbes.has(predicate)) return undefined;
    const result = await (predicate.isRowProbe
      ? runBoundedProbe(predicate.candidates[0], this.#view, maxGrantRowCount)
      : runProbe(predicate.candidates, this.#view)
    ).catch((cause) => this.#throwProbeError(cause));
    if (!result) {
      oversizedRowProbes.set(predicate, true);
      return undefined;
    }
    const { probe, chunks, checksum } = cacheResult(predicate, result).result;
    const digests = [...chunks.keys()];
    if (predicate.savedChunks !== digests.join()) await this.#chunks.saveChunks(chunks);
    predicate.savedChunks = digests.join();
    return { filter: predicate.filter, probe, chunks: digests, ...(checksum && { checksum }) };
  }

  async #refresh(predicate: Predicate): Promise<CacheEntry> {
    const result = await runProbe(predicate.candidates, this.#view).catch((cause) =>
      this.#throwProbeError(cause),
    );
    return cacheResult(predicate, result);
  }

  #throwProbeError(cause: unknown): never {
    if (!(cause instanceof ServerError)) throw cause;
    // The server's message may quote the filter or an access value.
    const error =
      cause.fault === 'timeout'
        ? createTimeoutError(this.#view.timeoutSeconds)
        : createPolicyError();
    throw Object.assign(error, { cause });
  }

  #listPredicates(policy: Policy): Predicate[] {
    return this.#predicates.getOrInsertComputed(policy, () => {
      const { catalogue, dialect } = this.#view;
      const { id, userName: name, attributes } = this.#grant.user;
      const context = { dialect, schema: catalogue.schema, user: { id, name, attributes } };
      const bindFilter = (filter: string): string => bindRowFilter({ ...context, filter });
      const table = catalogue.find(policy.table);
      const { rowFilter = '' } = policy;
      // With a missing attribute, the whole filter is bound as this constant.
      if (!table || bindFilter(rowFilter) === '1 = 0') return [];
      const createPredicate = (probes: Probe[], isRowProbe: boolean): Predicate => ({
        filter: getFilterKey(policy),
        isRowProbe,
        candidates: probes.map((probe) => ({
          ...probe,
          key: computeDigest([probe, probes.at(-1)]),
          sql: bindFilter(`(${probe.sql})`),
        })) as Predicate['candidates'],
      });
      return [
        ...planProbes(rowFilter, table, catalogue).map((it) => createPredicate(it, false)),
        ...planRowProbes(rowFilter, table, catalogue).map((it) => createPredicate([it], true)),
      ];
    });
  }
}

function cacheResult(predicate: Predicate, result: ProbeResult): CacheEntry {
  const entry = { result, verdicts: new LRUCache<string, boolean>({ ttl: maxAgeMs, max: 50 }) };
  cache.set(predicate, entry);
  return entry;
}

export function mergeAccessValues(parts: AccessValuesByTable[]): AccessValuesByTable {
  const merged = new Map<string, AccessValueSet[]>();
  for (const [table, valueSets] of parts.flatMap((part) => [...part])) {
    const known = merged.getOrInsert(table, []);
    known.push(...valueSets.filter((set) => !known.some((it) => isDeepStrictEqual(it, set))));
  }
  return merged;
}

function getFilterKey({ table, rowFilter }: Policy): string {
  return computeDigest([table.toLowerCase(), rowFilter?.trim()]);
}
