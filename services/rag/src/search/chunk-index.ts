import {
  ZVecCollectionSchema,
  ZVecDataType,
  ZVecIndexType,
  ZVecMetricType,
  ZVecQuantizeType,
} from '@zvec/zvec';
import { toVector } from '../vector-bytes.ts';
import { Collection } from './collection.ts';
import { liftByFeedback } from './feedback.ts';
import type { Hit } from './fuse.ts';
import { getQueryTerms, getTerms } from './terms.ts';

export interface IndexedChunk {
  id: string;
  sourceName: string;
  section: string | null;
  content: string;
  embedding: Uint8Array | null;
}

export interface IndexQuery {
  text?: string;
  vector?: Float32Array;
  limit: number;
}

export interface IndexHits {
  byText: Hit[];
  /** Scored by cosine. */
  byVector: Hit[];
}

/** One base's chunks: by BM25, and by vectors that are scanned at a byte a dimension. */
export class ChunkIndex {
  readonly #path: string;
  readonly #text: Collection;
  /** By length, so that a model that changes behind its name cannot break a search. */
  readonly #vectors = new Map<number, Collection>();

  constructor(path: string) {
    this.#path = path;
    this.#text = new Collection(`${path}-text`, textSchema());
  }

  get collections(): Collection[] {
    return [this.#text, ...this.#vectors.values()];
  }

  put(chunks: IndexedChunk[]): void {
    this.#text.put(chunks.map((chunk) => ({ id: chunk.id, fields: { terms: indexed(chunk) } })));
    // An edited chunk must not be found by the vector of its old text.
    const unembedded = chunks.flatMap(({ id, embedding }) => (embedding ? [] : id));
    for (const collection of this.#vectors.values()) collection.remove(unembedded);
    const entries = chunks.flatMap(({ id, embedding }) =>
      embedding ? [{ id, vectors: { vector: unit(toVector(embedding)) } }] : [],
    );
    for (const length of new Set(entries.map(({ vectors }) => vectors.vector.length))) {
      const collection =
        this.#vectors.get(length) ??
        new Collection(`${this.#path}-${length}`, vectorSchema(length));
      this.#vectors.set(length, collection);
      collection.put(entries.filter(({ vectors }) => vectors.vector.length === length));
    }
  }

  remove(ids: string[]): void {
    for (const collection of this.collections) collection.remove(ids);
  }

  async search({ text, vector, limit }: IndexQuery): Promise<IndexHits> {
    const scanning = vector ? this.#byVector(vector, limit) : [];
    return { byText: text ? this.#byText(text, limit) : [], byVector: await scanning };
  }

  #byText(text: string, topk: number): Hit[] {
    const matchString = getQueryTerms(text).join(' ');
    if (!matchString) return [];
    const found = this.#text.find({ fieldName: 'terms', fts: { matchString }, topk });
    return liftByFeedback(
      found.map(({ id, score, fields }) => ({ id, score, terms: fields.terms })),
    );
  }

  async #byVector(vector: Float32Array, topk: number): Promise<Hit[]> {
    const query = { fieldName: 'vector', vector: unit(vector), topk, outputFields: [] };
    const found = (await this.#vectors.get(vector.length)?.findAside(query)) ?? [];
    return found.map(({ id, score }) => ({ id, score }));
  }
}

/** A chunk is also found by its file's name and its headings, and its opening counts twice. */
function indexed({ sourceName, section, content }: IndexedChunk): string {
  const opening = /^.{1,200}?(?:\n|\. |[。，])/s.exec(content)?.[0];
  const name = sourceName.replace(/\.\w+$/, '');
  return getTerms([name, section, opening, content].join('\n')).join(' ');
}

function unit(vector: Float32Array): Float32Array {
  let squares = 0;
  for (const value of vector) squares += value * value;
  const length = Math.sqrt(squares);
  return vector.map((value) => value / length);
}

function textSchema(): ZVecCollectionSchema {
  const indexParams = { indexType: ZVecIndexType.FTS, tokenizerName: 'whitespace', filters: [] };
  const fields = { name: 'terms', dataType: ZVecDataType.STRING, indexParams };
  return new ZVecCollectionSchema({ name: 'text', fields });
}

function vectorSchema(dimension: number): ZVecCollectionSchema {
  const indexParams = {
    indexType: ZVecIndexType.FLAT,
    metricType: ZVecMetricType.IP,
    quantizeType: ZVecQuantizeType.INT8,
  };
  const vectors = { name: 'vector', dataType: ZVecDataType.VECTOR_FP32, dimension, indexParams };
  return new ZVecCollectionSchema({ name: 'vectors', vectors });
}
