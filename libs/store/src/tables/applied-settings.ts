import { mysqlTable, varchar } from 'drizzle-orm/mysql-core';
import { jsonText, reference } from '../columns.ts';

/** The settings that startup last wrote to a record, so that the next startup writes only changes. */
export const appliedSettings = mysqlTable('applied_settings', {
  /** The group of settings, such as `model`. */
  name: varchar({ length: 64 }).primaryKey(),
  /** The record that the settings created. It may have been deleted since. */
  recordId: reference().notNull(),
  /** Values by field name. A secret is stored as a salted hash. */
  fields: jsonText().$type<Record<string, unknown>>().notNull(),
});
