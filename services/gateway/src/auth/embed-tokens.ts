import type { Identity } from '@tallybus/contracts/identity';
import { mapRedisOutage } from '@tallybus/store/redis';
import { generateToken, hashToken } from '@tallybus/store/tokens';
import type { Redis } from 'ioredis';

const embedTokenPrefix = 'tbe.';
export const issueEmbedPermission = 'system:embed:issue';

/** The login or API key that requested an embed token. */
type IssuerCredential =
  | { kind: 'login'; digest: string; epoch: number }
  | { kind: 'key'; id: string; ssoKeyDays: number };

/** What Redis stores for an embed token. */
export interface EmbedCredential {
  kind: 'embed';
  identity: Identity;
  /** The embedded user's `loginEpoch`, which a change of its attributes increments. */
  epoch: number;
  agentIds: string[];
  /** Milliseconds since the epoch. */
  expiresAt: number;
  issuer: { identity: Identity; credential: IssuerCredential };
}

export function isEmbedToken(token: string): boolean {
  return token.startsWith(embedTokenPrefix);
}

/** Separate from the keys of logins, so that no gateway can take the token for a login. */
function getRedisKey(digest: string): string {
  return `tallybus:embed:${digest}`;
}

export async function createEmbedToken(redis: Redis, record: EmbedCredential): Promise<string> {
  const token = embedTokenPrefix + generateToken();
  const ttlMs = Math.max(1, record.expiresAt - Date.now());
  await mapRedisOutage(
    redis.set(getRedisKey(hashToken(token)), JSON.stringify(record), 'PX', ttlMs),
  );
  return token;
}

export async function findEmbedToken(
  redis: Redis,
  digest: string,
): Promise<EmbedCredential | undefined> {
  const stored = await mapRedisOutage(redis.get(getRedisKey(digest)));
  return stored === null ? undefined : JSON.parse(stored);
}
