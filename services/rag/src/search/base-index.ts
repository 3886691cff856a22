import { TallybusError } from '@tallybus/contracts/errors';
import { newId } from '@tallybus/contracts/ids';
import { documentStatus } from '@tallybus/contracts/knowledge';
import { requestIngestion } from '@tallybus/store/knowledge-changes';
import {
  knowledgeBases,
  knowledgeChunks,
  knowledgeDocuments,
} from '@tallybus/store/tables/knowledge';
import { and, eq, gt, inArray } from 'drizzle-orm';
import { batches } from '../batches.ts';
import type { Rag } from '../rag.ts';
import type { Subprocess } from '../subprocess/subprocess.ts';
import type { IndexHits, IndexQuery } from './chunk-index.ts';
import type { IndexOperations } from './index-operations.ts';

interface ChangedDocument {
  id: string;
  name: string;
  status: number;
}

/** Small enough that neither this event loop nor a search behind it waits long for one. */
const batchSize = 200;

/** Keeps one base's index in step with MySQL, for one embedding model. */
export class BaseIndex {
  readonly embeddingKey: string | undefined;
  readonly #rag: Rag;
  readonly #process: Subprocess<IndexOperations>;
  readonly #knowledgeId: string;
  readonly #name = newId();
  readonly #chunkIds = new Map<string, string[]>();
  /** Documents with chunks that have no vector from this model. */
  readonly #unembedded = new Set<string>();
  readonly #vectorBytes = new Set<number>();
  #revision = 0;
  #catchingUp: Promise<void> | undefined;
  #dropped = false;

  constructor(
    rag: Rag,
    process: Subprocess<IndexOperations>,
    { knowledgeId, embeddingKey }: { knowledgeId: string; embeddingKey?: string },
  ) {
    this.#rag = rag;
    this.#process = process;
    this.#knowledgeId = knowledgeId;
    this.embeddingKey = embeddingKey;
  }

  get revision(): number {
    return this.#revision;
  }

  get hasAllVectors(): boolean {
    return this.#unembedded.size === 0;
  }

  get isDropped(): boolean {
    return this.#dropped;
  }

  /** A vector of another length than the chunks' would match none of them. */
  comparable(vector: Float32Array): Float32Array {
    if (this.#vectorBytes.size === 0 || this.#vectorBytes.has(vector.byteLength)) return vector;
    const message = `The embedding model gave a vector of ${vector.length} dimensions, unlike this base's. If the model was replaced, add it under a new name and select that.`;
    throw new TallybusError('model_failed', message);
  }

  async reach(revision: number): Promise<void> {
    while (this.#revision < revision && !this.#dropped) {
      this.#catchingUp ??= this.#catchUp().finally(() => {
        this.#catchingUp = undefined;
      });
      await this.#catchingUp;
    }
  }

  search(query: IndexQuery): Promise<IndexHits> {
    return this.#process.call('search', { name: this.#name, query });
  }

  async drop(): Promise<void> {
    this.#dropped = true;
    await this.#catchingUp?.catch(() => {});
    if (this.#process.running) await this.#process.call('drop', this.#name);
  }

  async #catchUp(): Promise<void> {
    const { db } = this.#rag.store;
    const { id, name, status, knowledgeId, revision } = knowledgeDocuments;
    // Read first: whatever changes during the rest has a later revision, and is loaded next time.
    const [base] = await db
      .select({ revision: knowledgeBases.revision, lastRemoval: knowledgeBases.lastRemoval })
      .from(knowledgeBases)
      .where(eq(knowledgeBases.id, this.#knowledgeId));
    if (!base || base.lastRemoval > this.#revision) await this.#forgetDeleted();
    const changed = await db
      .select({ id, name, status })
      .from(knowledgeDocuments)
      .where(and(eq(knowledgeId, this.#knowledgeId), gt(revision, this.#revision)));
    for (const documents of batches(changed, batchSize)) await this.#load(documents);
    this.#revision = base?.revision ?? Number.POSITIVE_INFINITY;
  }

  async #forgetDeleted(): Promise<void> {
    const documents = await this.#rag.store.db
      .select({ id: knowledgeDocuments.id })
      .from(knowledgeDocuments)
      .where(eq(knowledgeDocuments.knowledgeId, this.#knowledgeId));
    const existing = new Set(documents.map(({ id }) => id));
    for (const [docId, ids] of this.#chunkIds) {
      if (existing.has(docId)) continue;
      await this.#remove(ids);
      this.#chunkIds.delete(docId);
      this.#unembedded.delete(docId);
    }
  }

  /** New chunks go in before old ones go out, so that a document is never missing. */
  async #load(documents: ChangedDocument[]): Promise<void> {
    const { id, docId, embeddingKey } = knowledgeChunks;
    const names = new Map(documents.map((document) => [document.id, document.name]));
    const chunks = await this.#rag.store.db
      .select({ id, docId, embeddingKey })
      .from(knowledgeChunks)
      .where(inArray(docId, [...names.keys()]));
    const ids = chunks.map((chunk) => chunk.id);
    for (const batch of batches(ids, batchSize)) await this.#put(batch, names);

    const current = new Set(ids);
    const earlier = documents.flatMap((document) => this.#chunkIds.get(document.id) ?? []);
    await this.#remove(earlier.filter((chunkId) => !current.has(chunkId)));
    for (const document of documents) {
      this.#chunkIds.set(document.id, []);
      this.#unembedded.delete(document.id);
    }
    for (const chunk of chunks) {
      this.#chunkIds.get(chunk.docId)?.push(chunk.id);
      if (chunk.embeddingKey !== this.embeddingKey) this.#unembedded.add(chunk.docId);
    }
    if (this.embeddingKey) await this.#requestVectors(documents);
  }

  async #put(ids: string[], names: Map<string, string>): Promise<void> {
    if (this.#dropped) return;
    const { id, docId, content, section, embedding, embeddingKey } = knowledgeChunks;
    const rows = await this.#rag.store.db
      .select({ id, docId, content, section, embedding, embeddingKey })
      .from(knowledgeChunks)
      .where(inArray(id, ids));
    const chunks = rows.map((row) => ({
      ...row,
      sourceName: names.get(row.docId) ?? '',
      embedding: row.embeddingKey === this.embeddingKey ? row.embedding : null,
    }));
    for (const chunk of chunks) if (chunk.embedding) this.#vectorBytes.add(chunk.embedding.length);
    await this.#process.call('put', { name: this.#name, chunks });
  }

  async #remove(ids: string[]): Promise<void> {
    if (ids.length > 0) await this.#process.call('remove', { name: this.#name, ids });
  }

  /** However the model came to change, this is where it shows. A failed document is left alone. */
  async #requestVectors(documents: ChangedDocument[]): Promise<void> {
    const { store, jobs } = this.#rag;
    const ids = documents
      .filter(({ id, status }) => status === documentStatus.done && this.#unembedded.has(id))
      .map(({ id }) => id);
    if (ids.length === 0 || this.#dropped) return;
    await requestIngestion(store.db, ids, 'embed');
    for (const documentId of ids) await jobs.publish(documentId, { documentId });
  }
}
