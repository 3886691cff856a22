/** FNV-1a over `text[start, end)`. */
export function hashText(text: string, seed = 0, start = 0, end = text.length): number {
  let hash = 0x811c9dc5 ^ Math.imul(seed, 0x9e3779b1);
  for (let index = start; index < end; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  return (hash ^ (hash >>> 15)) >>> 0;
}

/** An immutable list of strings in one buffer, outside the garbage-collected heap. */
export class StringPool {
  readonly #bytes: Buffer;
  readonly #offsets: Uint32Array;

  constructor(strings: string[]) {
    this.#bytes = Buffer.from(strings.join(''));
    this.#offsets = new Uint32Array(strings.length + 1);
    let offset = 0;
    for (const [index, text] of strings.entries()) {
      offset += Buffer.byteLength(text);
      this.#offsets[index + 1] = offset;
    }
  }

  get byteLength(): number {
    return this.#bytes.byteLength + this.#offsets.byteLength;
  }

  get(id: number): string {
    return this.#bytes.toString('utf8', this.#offsets[id], this.#offsets[id + 1]);
  }
}

/** An immutable multimap from a 32-bit hash to ids, built by counting sort. */
export class PostingTable {
  readonly #bucketStarts: Uint32Array;
  readonly #hashes: Uint32Array;
  readonly #ids: Uint32Array;

  /** `pairs` alternates a hash and an id. */
  constructor(pairs: number[]) {
    const pairCount = pairs.length / 2;
    const bucketCount = (pairCount >> 2) + 1;
    const starts = new Uint32Array(bucketCount + 1);
    this.#hashes = new Uint32Array(pairCount);
    this.#ids = new Uint32Array(pairCount);
    for (let index = 0; index < pairs.length; index += 2) {
      (starts[(pairs[index] as number) % bucketCount] as number)++;
    }
    for (let bucket = 1; bucket <= bucketCount; bucket++) {
      (starts[bucket] as number) += starts[bucket - 1] as number;
    }
    for (let index = pairs.length - 2; index >= 0; index -= 2) {
      const hash = pairs[index] as number;
      const position = --(starts[hash % bucketCount] as number);
      this.#hashes[position] = hash;
      this.#ids[position] = pairs[index + 1] as number;
    }
    this.#bucketStarts = starts;
  }

  get byteLength(): number {
    return this.#bucketStarts.byteLength + this.#hashes.byteLength + this.#ids.byteLength;
  }

  /** Returns at most `limit` ids, in insertion order. */
  getIds(hash: number, limit: number): number[] {
    const bucket = hash % (this.#bucketStarts.length - 1);
    const end = this.#bucketStarts[bucket + 1] as number;
    const ids: number[] = [];
    for (let index = this.#bucketStarts[bucket] as number; index < end; index++) {
      if (this.#hashes[index] === hash && ids.push(this.#ids[index] as number) === limit) break;
    }
    return ids;
  }
}
