import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Rag } from '../rag.ts';
import { Subprocess } from '../subprocess/subprocess.ts';
import { BaseIndex } from './base-index.ts';
import type { IndexOperations } from './index-operations.ts';

/** This replica's indexes. They are copies, in a process that starts when one is first needed. */
export class Indexes {
  readonly #rag: Rag;
  readonly #maxOpenIndexes: number;
  readonly #bases = new Map<string, BaseIndex>();
  #process: Subprocess<IndexOperations> | undefined;
  #cleared: Promise<void> | undefined;

  constructor(rag: Rag, maxOpenIndexes: number) {
    this.#rag = rag;
    this.#maxOpenIndexes = maxOpenIndexes;
  }

  of(knowledgeId: string, embeddingKey: string | undefined): BaseIndex {
    const process = this.#running();
    const known = this.#bases.get(knowledgeId);
    if (known && known.embeddingKey === embeddingKey) return known;
    this.drop(knowledgeId);
    const index = new BaseIndex(this.#rag, process, { knowledgeId, embeddingKey });
    this.#bases.set(knowledgeId, index);
    return index;
  }

  drop(knowledgeId: string): void {
    const dropping = this.#bases.get(knowledgeId)?.drop();
    dropping?.catch((err) => this.#rag.logger.debug({ err }, 'an index was not dropped'));
    this.#bases.delete(knowledgeId);
  }

  async stop(): Promise<void> {
    await this.#process?.stop();
    await this.#cleared;
  }

  #running(): Subprocess<IndexOperations> {
    if (this.#process?.running) return this.#process;
    const { stopping, logger } = this.#rag;
    stopping.throwIfAborted();
    this.#bases.clear();
    const folder = mkdtempSync(join(tmpdir(), 'tallybus-index-'));
    this.#process = new Subprocess('search-index', {
      args: [folder, String(this.#maxOpenIndexes)],
    });
    this.#cleared = this.#process.ended
      .then(() => {
        if (!stopping.aborted) logger.error('the search index ended, and will be built again');
        return rm(folder, { recursive: true, force: true });
      })
      .catch((err) => logger.warn({ err }, 'the folder of the search index was not removed'));
    return this.#process;
  }
}
