import { isConnectionFault } from '@tallybus/contracts/connection-fault';
import type { Logger } from '@tallybus/runtime/logger';
import { waitForImmediate } from '@tallybus/runtime/wait-for-immediate';
import type { Database } from './database.ts';
import type { Store } from './store.ts';
import { type AuditEntry, auditEntries } from './tables/audit.ts';

export type AuditEvent = Omit<AuditEntry, 'id' | 'createTime'>;

/** Writes at once. Given a transaction, the entry stands or falls with the change it records. */
export async function writeAudit(db: Database, event: AuditEvent): Promise<void> {
  await db.insert(auditEntries).values({ ...event, createTime: new Date() });
}

const retryMs = 2000;
const batchSize = 50;
const maxPendingEntries = 100_000;

// Written by hand, because drizzle spends more on building a row than the server does on storing it.
const insertBatch = `INSERT INTO audit_entries
  (tenant_id, actor_id, action, target, outcome, detail, create_time) VALUES ?`;

interface PendingEntry {
  event: AuditEvent;
  createTime: Date;
  commit: PromiseWithResolvers<void>;
}

/** Group commit for frequent events: entries that arrive during one insert share the next. */
export class AuditLog {
  readonly #store: Store;
  readonly #logger: Logger;
  readonly #pending: PendingEntry[] = [];
  #retryTimer: NodeJS.Timeout | undefined;
  #writing: Promise<void> | undefined;

  constructor(store: Store, logger: Logger) {
    this.#store = store;
    this.#logger = logger;
  }

  /**
   * Resolves once the entry is committed, so await it before releasing data. If the database is
   * unreachable it rejects, and the entry is still inserted when the database is back.
   */
  record(event: AuditEvent): Promise<void> {
    const entry = { event, createTime: new Date(), commit: Promise.withResolvers<void>() };
    if (this.#pending.length < maxPendingEntries) this.#pending.push(entry);
    else this.#dropEntry(entry, new Error(`${maxPendingEntries} audit entries are pending.`));
    void this.#flush();
    return entry.commit.promise;
  }

  async stop(): Promise<void> {
    await this.#flush();
    clearTimeout(this.#retryTimer);
  }

  #flush(): Promise<void> {
    clearTimeout(this.#retryTimer);
    this.#writing ??= this.#writePending();
    return this.#writing;
  }

  async #writePending(): Promise<void> {
    await waitForImmediate();
    try {
      while (this.#pending.length > 0) await this.#writeBatch(this.#pending.slice(0, batchSize));
    } catch (err) {
      const fields = { err, pending: this.#pending.length };
      this.#logger.warn(fields, 'audit entries are pending until the database is reachable');
      for (const { commit } of this.#pending) commit.reject(err);
      clearTimeout(this.#retryTimer);
      this.#retryTimer = setTimeout(() => void this.#flush(), retryMs);
    } finally {
      this.#writing = undefined;
    }
  }

  /** `batch` is a prefix of the pending entries. Throws only if the database is unreachable. */
  async #writeBatch(batch: PendingEntry[]): Promise<void> {
    try {
      await this.#store.pool.query(insertBatch, [batch.map(toRow)]);
      for (const { commit } of batch) commit.resolve();
    } catch (error) {
      if (isConnectionFault(error)) throw error;
      if (batch.length > 1) {
        // One entry that the database refuses must not fail the others.
        for (const entry of batch) await this.#writeBatch([entry]);
        return;
      }
      for (const entry of batch) this.#dropEntry(entry, error);
    }
    this.#pending.splice(0, batch.length);
  }

  #dropEntry({ event, commit }: PendingEntry, error: unknown): void {
    const { tenantId, actorId, action, target, outcome } = event;
    // Only the message is logged, because the driver's error also holds the whole statement.
    const reason = String(error);
    const fields = { tenantId, actorId, action, target, outcome, reason };
    this.#logger.error(fields, 'audit entry was dropped');
    commit.reject(new Error(`The audit entry for ${action} was not stored: ${reason}`));
  }
}

function toRow({ event, createTime }: PendingEntry): unknown[] {
  const { tenantId, actorId, action, target, outcome, detail } = event;
  return [tenantId, actorId, action, target, outcome, JSON.stringify(detail), createTime];
}
