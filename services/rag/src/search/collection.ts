import { rmSync } from 'node:fs';
import {
  type ZVecCollection,
  type ZVecCollectionSchema,
  ZVecCreateAndOpen,
  type ZVecDoc,
  type ZVecDocInput,
  ZVecOpen,
  type ZVecQuery,
} from '@zvec/zvec';
import { batches } from '../batches.ts';

/** Fresh entries are searched many times more slowly than merged ones, but merging rewrites all. */
const freshAllowed = 500;
const settleMs = 1000;
const maxWriteBytes = 1000;

/** A zvec collection on disk, which is open only while it is in use. */
export class Collection {
  readonly #path: string;
  readonly #finding = new Set<Promise<unknown>>();
  #open: ZVecCollection | undefined;
  #merged = 0;
  #fresh = 0;
  #merging: Promise<void> | undefined;
  #settle: NodeJS.Timeout | undefined;

  constructor(path: string, schema: ZVecCollectionSchema) {
    this.#path = path;
    this.#open = ZVecCreateAndOpen(path, schema);
  }

  put(entries: ZVecDocInput[]): void {
    if (entries.length === 0) return;
    const refusal = this.#opened()
      .upsertSync(entries)
      .find(({ ok }) => !ok);
    if (refusal) throw new Error(`The index refused an entry: ${refusal.code}`);
    this.#changed(entries.length);
  }

  remove(ids: string[]): void {
    for (const batch of batches(ids, maxWriteBytes)) this.#opened().deleteSync(batch);
    this.#changed(ids.length);
  }

  find(query: ZVecQuery): ZVecDoc[] {
    return this.#opened().querySync(query);
  }

  /** On another thread, so that this one can search meanwhile. */
  findAside(query: ZVecQuery): Promise<ZVecDoc[]> {
    const finding = this.#opened().query(query);
    this.#finding.add(finding);
    return finding.finally(() => this.#finding.delete(finding));
  }

  /** Gives back its memory. The next use opens it again. */
  async close(): Promise<void> {
    clearTimeout(this.#settle);
    while (this.#merging || this.#finding.size > 0) {
      await Promise.allSettled([this.#merging, ...this.#finding]);
    }
    this.#open?.closeSync();
    this.#open = undefined;
  }

  async destroy(): Promise<void> {
    await this.close();
    clearTimeout(this.#settle);
    rmSync(this.#path, { recursive: true, force: true });
  }

  #opened(): ZVecCollection {
    this.#open ??= ZVecOpen(this.#path);
    return this.#open;
  }

  /** Merges after a pause in the writes, and during them each time that the size has doubled. */
  #changed(count: number): void {
    this.#fresh += count;
    clearTimeout(this.#settle);
    if (this.#fresh > Math.max(this.#merged, 20 * freshAllowed)) this.#merge();
    else if (this.#fresh > freshAllowed) this.#settle = setTimeout(() => this.#merge(), settleMs);
  }

  #merge(): void {
    if (this.#merging || !this.#open) return;
    this.#merged = this.#open.stats.docCount;
    this.#fresh = 0;
    this.#merging = this.#open.optimize();
    // A failure ends the process, and the parent builds the index anew.
    void this.#merging.then(() => {
      this.#merging = undefined;
      this.#changed(0);
    });
  }
}
