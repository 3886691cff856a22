import type { Cell } from '@tallybus/contracts/report-data';
import { LRUCache } from 'lru-cache';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';
import { megabyte } from '../drivers/read-rows.ts';

/** Decides whether a probe's rows may be reused by later queries of the same view. */
export type CachePredicate = (rows: Cell[][]) => boolean;

export const maxProbeRows = 1000;
const maxProbeCount = 48;
/** With the query itself, one question holds at most three connections. */
const maxConcurrency = 2;
/** A fact is kept for this multiple of its probe's duration, so a cheap one is always current. */
const ttlFactor = 1000;
const maxTtlMs = 5 * 60_000;
const minCachedDurationMs = 20;

const facts = new LRUCache<string, Cell[][]>({
  maxSize: 8 * megabyte,
  sizeCalculation: (rows, key) => key.length + JSON.stringify(rows).length,
});

/** Runs the probes of one query through the guard, and so under the user's policies. */
export class Prober {
  readonly view: AuthorizedSchema;
  readonly #signal: AbortSignal;
  readonly #results = new Map<string, Promise<Cell[][]>>();
  readonly #waiting: (() => void)[] = [];
  #runningCount = 0;

  constructor(view: AuthorizedSchema, signal: AbortSignal) {
    this.view = view;
    this.#signal = signal;
  }

  /** Rejects if the probe fails, is aborted, or exceeds `maxProbeCount`. */
  async readRows(sql: string, isCacheable?: CachePredicate): Promise<Cell[][]> {
    const key = `${this.view.key}:${sql}`;
    const known = facts.get(key) ?? this.#results.get(sql);
    if (known) return known;
    if (this.#results.size >= maxProbeCount) throw new Error(`More than ${maxProbeCount} probes.`);
    return this.#results.getOrInsertComputed(sql, async () => {
      const { rows, durationMs } = await this.#execute(sql);
      if (durationMs >= minCachedDurationMs && isCacheable?.(rows)) {
        facts.set(key, rows, { ttl: Math.min(maxTtlMs, Math.round(durationMs * ttlFactor)) });
      }
      return rows;
    });
  }

  async #execute(sql: string): Promise<{ rows: Cell[][]; durationMs: number }> {
    if (this.#runningCount < maxConcurrency) this.#runningCount++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const { source, timeoutSeconds, maxRows } = this.view;
      const { text } = await this.view.guard(sql);
      const limits = {
        maxRows: Math.max(maxProbeRows, maxRows),
        maxBytes: 4 * megabyte,
        timeoutSeconds,
      };
      const startTime = performance.now();
      const { rows } = await source.select(text, limits, this.#signal);
      return { rows, durationMs: performance.now() - startTime };
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#runningCount--;
    }
  }
}
