import { mapRedisOutage } from '@tallybus/store/redis';
import { generateToken, hashToken } from '@tallybus/store/tokens';
import type { Redis } from 'ioredis';
import type { Consent } from './grants.ts';
import { OauthError } from './oauth-error.ts';

const codeTtlSeconds = 120;

interface PendingGrant {
  consent: Consent;
  codeChallenge: string;
}

function getKey(code: string): string {
  return `tallybus:oauth-code:${hashToken(code)}`;
}

export async function issueCode(redis: Redis, pending: PendingGrant): Promise<string> {
  const code = generateToken();
  await mapRedisOutage(redis.set(getKey(code), JSON.stringify(pending), 'EX', codeTtlSeconds));
  return code;
}

/** The first attempt consumes the code, whether or not it succeeds. */
export async function redeemCode(
  redis: Redis,
  request: { code: string; code_verifier: string; client_id: string; redirect_uri?: string },
): Promise<Consent> {
  const stored = await mapRedisOutage(redis.getdel(getKey(request.code)));
  if (!stored) throw new OauthError('invalid_grant', 'code is unknown, expired or already used.');
  const { consent, codeChallenge }: PendingGrant = JSON.parse(stored);
  // PKCE's S256 method is the same function as our token digest.
  if (hashToken(request.code_verifier) !== codeChallenge) {
    throw new OauthError('invalid_grant', 'code_verifier does not match code_challenge.');
  }
  const { client_id: clientId, redirect_uri: redirectUri = consent.redirectUri } = request;
  if (clientId === consent.clientId && redirectUri === consent.redirectUri) return consent;
  throw new OauthError('invalid_grant', 'code was issued for another client_id or redirect_uri.');
}
