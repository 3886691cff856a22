import { TallybusError } from '@tallybus/contracts/errors';
import { type SQL, sql } from 'drizzle-orm';
import type { MySqlColumn } from 'drizzle-orm/mysql-core';

/** Spread into the `set` of every statement that edits a record's fields. */
export function incrementRevision(table: { recordRevision: MySqlColumn }): { recordRevision: SQL } {
  return { recordRevision: sql`${table.recordRevision} + 1` };
}

/** An edit with no `expectedRevision` is unconditional, since RuoYi's clients may send none. */
export function checkRevision(
  recordName: string,
  { recordRevision }: { recordRevision: number },
  expectedRevision: number | null | undefined,
): void {
  if (expectedRevision == null || expectedRevision === recordRevision) return;
  throw new TallybusError(
    'conflict',
    `The ${recordName} is at revision ${recordRevision}, but this edit is based on revision ${expectedRevision}. Nothing was saved. Read the record again and reapply the edit.`,
  );
}
