import { mysqlTable } from 'drizzle-orm/mysql-core';
import { exactText } from '../columns.ts';

/** An outbox of runs whose logs must be purged from NATS, written in the deleting transaction. */
export const pendingLogPurges = mysqlTable('pending_log_purges', {
  runId: exactText({ length: 32 }).primaryKey(),
});
