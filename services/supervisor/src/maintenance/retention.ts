import { type Environment, readSettings } from '@tallybus/runtime/settings';
import type { Database } from '@tallybus/store/database';
import { removeOldAuditEntries, removeOldResults, removeOldRuns } from '@tallybus/store/retention';
import { z } from 'zod';

const days = z.coerce.number().positive().optional();
const settings = z.object({
  TALLYBUS_RUN_RETENTION_DAYS: days,
  TALLYBUS_AUDIT_RETENTION_DAYS: days,
});

/** Gives the chore that deletes what is past its retention. With none set, all is kept. */
export function readRetention(
  env: Environment,
): (db: Database, signal: AbortSignal) => Promise<void> {
  const values = readSettings(settings, env);
  const rules = [
    { keptDays: values.TALLYBUS_RUN_RETENTION_DAYS, remove: removeOldRuns },
    { keptDays: values.TALLYBUS_RUN_RETENTION_DAYS, remove: removeOldResults },
    { keptDays: values.TALLYBUS_AUDIT_RETENTION_DAYS, remove: removeOldAuditEntries },
  ];
  return async (db, signal) => {
    for (const { keptDays, remove } of rules) {
      if (keptDays === undefined) continue;
      const before = new Date(Date.now() - keptDays * 86_400_000);
      while (!signal.aborted && (await remove(db, before)) > 0);
    }
  };
}
