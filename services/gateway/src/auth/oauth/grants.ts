import { hasCode } from '@tallybus/contracts/errors';
import { loginsChanged } from '@tallybus/contracts/logins';
import { writeAudit } from '@tallybus/store/audit';
import type { Database } from '@tallybus/store/database';
import { type OauthGrant, oauthGrants } from '@tallybus/store/tables/oauth-grants';
import { generateToken, hashToken } from '@tallybus/store/tokens';
import { and, eq, lt, type SQL } from 'drizzle-orm';
import type { Gateway } from '../../gateway.ts';
import { type Caller, createUnauthenticatedError, resolveCaller } from '../caller.ts';
import { requireRecentSignOn } from '../sign-on-deadline.ts';
import { OauthError } from './oauth-error.ts';

export const mcpScope = 'mcp';
const accessTokenPrefix = 'tbo.';
const accessTokenTtlSeconds = 3600;
const refreshTokenTtlMs = 30 * 86_400_000;

export type Consent = Pick<
  OauthGrant,
  'tenantId' | 'userId' | 'loginEpoch' | 'clientId' | 'clientName' | 'redirectUri'
>;

interface TokenResponse {
  access_token: string;
  refresh_token: string;
  token_type: 'Bearer';
  expires_in: number;
  scope: string;
}

type TokenColumns = Pick<
  OauthGrant,
  'familyDigest' | 'refreshDigest' | 'accessDigest' | 'accessExpireTime' | 'expireTime'
>;

/** A refresh token is `<family>.<secret>`. Rotation changes only the secret. */
function generateTokens(family: string): { tokens: TokenResponse; columns: TokenColumns } {
  const accessToken = accessTokenPrefix + generateToken();
  const refreshToken = `${family}.${generateToken()}`;
  return {
    tokens: {
      access_token: accessToken,
      refresh_token: refreshToken,
      token_type: 'Bearer',
      expires_in: accessTokenTtlSeconds,
      scope: mcpScope,
    },
    columns: {
      familyDigest: hashToken(family),
      refreshDigest: hashToken(refreshToken),
      accessDigest: hashToken(accessToken),
      accessExpireTime: new Date(Date.now() + accessTokenTtlSeconds * 1000),
      expireTime: new Date(Date.now() + refreshTokenTtlMs),
    },
  };
}

function getFamily(refreshToken: string): string {
  return refreshToken.split('.')[0] ?? '';
}

/** Throws `not_logged_in` if the user's credentials have been revoked since the consent. */
async function resolveGrantor(
  { store, ssoKeyDays }: Gateway,
  { tenantId, userId, loginEpoch }: Consent,
): Promise<Caller> {
  const caller = await resolveCaller(await store.configuration(tenantId), { tenantId, userId });
  if (caller.user.loginEpoch !== loginEpoch) throw createUnauthenticatedError();
  await requireRecentSignOn(store.db, caller.user, ssoKeyDays);
  return caller;
}

async function requireValidConsent(gateway: Gateway, consent: Consent): Promise<void> {
  await resolveGrantor(gateway, consent).catch((error) => {
    if (!hasCode(error, 'not_logged_in')) throw error;
    throw new OauthError('invalid_grant', "The user's credentials have expired or been revoked.");
  });
}

export function isAccessToken(token: string): boolean {
  return token.startsWith(accessTokenPrefix);
}

/** A refresh replaces the token, so `revalidate` checks only the grant, for a stream that outlives it. */
export async function authenticateAccessToken(
  gateway: Gateway,
  token: string,
): Promise<{ caller: Caller; revalidate(): Promise<Caller> }> {
  const { db } = gateway.store;
  const grant = await findGrant(db, eq(oauthGrants.accessDigest, hashToken(token)));
  if (!grant || grant.accessExpireTime <= new Date()) throw createUnauthenticatedError();
  async function revalidate(): Promise<Caller> {
    const current = grant && (await findGrant(db, eq(oauthGrants.id, grant.id)));
    if (!current) throw createUnauthenticatedError();
    return resolveGrantor(gateway, current);
  }
  return { caller: await resolveGrantor(gateway, grant), revalidate };
}

export async function findGrant(
  db: Database,
  condition: SQL | undefined,
): Promise<OauthGrant | undefined> {
  const [grant] = await db.select().from(oauthGrants).where(condition);
  return grant;
}

export async function createGrant(gateway: Gateway, consent: Consent): Promise<TokenResponse> {
  await requireValidConsent(gateway, consent);
  const { tokens, columns } = generateTokens(generateToken());
  await gateway.store.db.transaction(async (db) => {
    const [{ insertId }] = await db.insert(oauthGrants).values({ ...consent, ...columns });
    await auditGrant(db, { ...consent, id: String(insertId) }, 'create');
  });
  return tokens;
}

export async function refreshGrant(
  gateway: Gateway,
  refreshToken: string,
  clientId: string,
): Promise<TokenResponse> {
  const { db } = gateway.store;
  const family = getFamily(refreshToken);
  const grant = await findGrant(db, eq(oauthGrants.familyDigest, hashToken(family)));
  if (grant?.clientId !== clientId || grant.expireTime <= new Date()) {
    throw new OauthError('invalid_grant', 'refresh_token is unknown, expired or revoked.');
  }
  await requireValidConsent(gateway, grant);
  const { tokens, columns } = generateTokens(family);
  const [{ affectedRows }] = await db
    .update(oauthGrants)
    .set(columns)
    .where(
      and(eq(oauthGrants.id, grant.id), eq(oauthGrants.refreshDigest, hashToken(refreshToken))),
    );
  if (affectedRows === 1) return tokens;
  // Two parties hold the token, and it is unknown which of them is the client.
  await revokeGrant(gateway, grant, 'refresh_token_reuse');
  throw new OauthError('invalid_grant', 'refresh_token was already used, so the grant is revoked.');
}

/** Takes either token. An unknown token is not an error (RFC 7009). */
export async function revokeToken(gateway: Gateway, token: string): Promise<void> {
  const grant = await findGrant(
    gateway.store.db,
    isAccessToken(token)
      ? eq(oauthGrants.accessDigest, hashToken(token))
      : eq(oauthGrants.familyDigest, hashToken(getFamily(token))),
  );
  if (grant) await revokeGrant(gateway, grant, 'client');
}

type RevocationReason = 'user' | 'client' | 'refresh_token_reuse';

export async function revokeGrant(
  { store, bus }: Gateway,
  grant: OauthGrant,
  reason: RevocationReason,
): Promise<void> {
  await store.db.transaction(async (db) => {
    await db.delete(oauthGrants).where(eq(oauthGrants.id, grant.id));
    await auditGrant(db, grant, 'remove', reason);
  });
  bus.notify(loginsChanged, { tenantId: grant.tenantId, userId: grant.userId });
}

function auditGrant(
  db: Database,
  grant: Consent & { id: string },
  verb: string,
  reason?: RevocationReason,
): Promise<void> {
  return writeAudit(db, {
    tenantId: grant.tenantId,
    actorId: grant.userId,
    action: `oauthgrant.${verb}`,
    target: `oauthgrant:${grant.id}`,
    outcome: 'ok',
    detail: { name: grant.clientName, redirectUri: grant.redirectUri, reason },
  });
}

export async function removeExpiredGrants(db: Database): Promise<void> {
  await db.delete(oauthGrants).where(lt(oauthGrants.expireTime, new Date())).limit(1000);
}
