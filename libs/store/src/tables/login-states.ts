import { boolean, index, int, mysqlTable } from 'drizzle-orm/mysql-core';
import { exactText, instant } from '../columns.ts';

/** Changes to a login after it started. Redis can restart from a snapshot that predates them. */
export const loginStates = mysqlTable(
  'login_states',
  {
    digest: exactText({ length: 43 }).primaryKey(),
    isRevoked: boolean().notNull().default(false),
    /** The user's `loginEpoch` at first use, for a login that started without one. */
    epoch: int(),
    /** After this time the login has expired in every Redis snapshot. */
    expireTime: instant().notNull(),
  },
  (table) => [index('login_states_expiry').on(table.expireTime)],
);
