import { index, int, mysqlTable, text, uniqueIndex, varchar } from 'drizzle-orm/mysql-core';
import { exactText, instant, reference, tenantRecord } from '../columns.ts';

/** A user's consent that one OAuth client may call `/mcp` as them. Revoking it deletes its row. */
export const oauthGrants = mysqlTable(
  'oauth_grants',
  {
    ...tenantRecord,
    userId: reference().notNull(),
    /** The user's `loginEpoch` at consent. The grant is invalid once that has changed. */
    loginEpoch: int().notNull(),
    clientId: text().notNull(),
    clientName: varchar({ length: 200 }).notNull(),
    redirectUri: text().notNull(),
    /** The digest of the part that all refresh tokens of the grant share, to detect reuse. */
    familyDigest: exactText({ length: 43 }).notNull(),
    refreshDigest: exactText({ length: 43 }).notNull(),
    accessDigest: exactText({ length: 43 }).notNull(),
    accessExpireTime: instant().notNull(),
    /** When the current refresh token expires. */
    expireTime: instant().notNull(),
  },
  (table) => [
    uniqueIndex('oauth_grants_family').on(table.familyDigest),
    uniqueIndex('oauth_grants_access').on(table.accessDigest),
    index('oauth_grants_owner').on(table.tenantId, table.userId),
    index('oauth_grants_expiry').on(table.expireTime),
  ],
);
export type OauthGrant = typeof oauthGrants.$inferSelect;
