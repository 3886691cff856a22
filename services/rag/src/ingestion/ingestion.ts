import { documentStatus } from '@tallybus/contracts/knowledge';
import type { Database } from '@tallybus/store/database';
import { nextRevision } from '@tallybus/store/knowledge-changes';
import {
  type KnowledgeBase,
  type KnowledgeDocument,
  knowledgeDocuments,
} from '@tallybus/store/tables/knowledge';
import { and, eq, isNotNull, type SQL } from 'drizzle-orm';

/** The document was deleted, finished by another worker, or asked for anew. */
export class Superseded extends Error {}

type DocumentChange = Partial<typeof knowledgeDocuments.$inferInsert>;
type Change = (transaction: Database) => Promise<void>;

// Gap locks would deadlock workers that fill different bases.
const withoutGapLocks = { isolationLevel: 'read committed' } as const;

/** One worker's turn at one document. It writes only while that turn lasts. */
export class Ingestion {
  readonly db: Database;
  readonly base: KnowledgeBase;
  readonly document: KnowledgeDocument;
  readonly signal: AbortSignal;

  constructor(db: Database, subject: Pick<Ingestion, 'base' | 'document' | 'signal'>) {
    this.db = db;
    this.base = subject.base;
    this.document = subject.document;
    this.signal = subject.signal;
  }

  async report(progress: number): Promise<void> {
    await this.#update(this.db, { progress: Math.floor(progress) });
  }

  /** Stores work that indexes need not see until the document is finished. */
  write(change: Change): Promise<void> {
    return this.db.transaction(async (transaction) => {
      await this.#update(transaction, { status: documentStatus.parsing });
      await change(transaction);
    }, withoutGapLocks);
  }

  /** Searches see all of `change` or none of it. */
  finish(change?: Change, outcome?: DocumentChange): Promise<void> {
    return this.db.transaction(async (transaction) => {
      const revision = await nextRevision(transaction, this.base.id);
      const done = { task: null, status: documentStatus.done, progress: 100, revision };
      await this.#update(transaction, { ...outcome, ...done });
      await change?.(transaction);
    }, withoutGapLocks);
  }

  async fail(reason: string): Promise<void> {
    await this.db
      .update(knowledgeDocuments)
      .set({ task: null, status: documentStatus.failed, failureReason: reason.slice(0, 1000) })
      .where(this.#stillOurs());
  }

  async #update(db: Database, change: DocumentChange): Promise<void> {
    const [updated] = await db.update(knowledgeDocuments).set(change).where(this.#stillOurs());
    if (updated.affectedRows === 0) throw new Superseded();
  }

  #stillOurs(): SQL | undefined {
    const { id, ticket, task } = knowledgeDocuments;
    return and(eq(id, this.document.id), eq(ticket, this.document.ticket), isNotNull(task));
  }
}
