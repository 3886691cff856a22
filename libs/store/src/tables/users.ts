import type { UserAttributes } from '@tallybus/contracts/data-access';
import { boolean, int, mysqlTable, uniqueIndex, varchar } from 'drizzle-orm/mysql-core';
import { exactText, instant, jsonText, reference, status, tenantRecord } from '../columns.ts';

export const users = mysqlTable(
  'users',
  {
    ...tenantRecord,
    userName: varchar({ length: 200 }).notNull(),
    nickName: varchar({ length: 200 }),
    email: varchar({ length: 254 }),
    remark: varchar({ length: 500 }),
    /** Null for an account that signs on through the identity provider. */
    passwordHash: varchar({ length: 200 }),
    /** A digest of the provider's issuer and subject, which alone link such an account. */
    ssoId: exactText({ length: 43 }),
    /** Set for an embedded user: the account whose embed token created it. */
    embedIssuerId: reference(),
    /** A digest of the issuer's id and the external user id, which identify an embedded user. */
    embedId: exactText({ length: 43 }),
    /** The only agents that an embedded user may use. Each token names a subset. */
    embedAgentIds: jsonText().$type<string[]>(),
    /** The last single sign-on. The account's API keys are valid for a limited time after it. */
    lastSignOnTime: instant(),
    roles: jsonText().$type<string[]>().notNull(),
    attributes: jsonText().$type<UserAttributes>().notNull(),
    /** Runs the installation, and so may use its host and network. */
    operator: boolean().notNull().default(false),
    status: status(),
    /** A login lasts only while this is what it was when the login started. */
    loginEpoch: int().notNull().default(0),
    /** The digest of the one login that outlived the last epoch, by changing the password. */
    keptLogin: exactText({ length: 43 }),
  },
  (table) => [
    uniqueIndex('users_name').on(table.tenantId, table.userName),
    uniqueIndex('users_sso').on(table.tenantId, table.ssoId),
    uniqueIndex('users_embed').on(table.tenantId, table.embedId),
  ],
);
export type User = typeof users.$inferSelect;
