import { TallybusError } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import type { Configuration } from '@tallybus/store/configuration';
import { findLogin } from '@tallybus/store/logins';
import { apiKeys } from '@tallybus/store/tables/api-keys';
import type { Role } from '@tallybus/store/tables/roles';
import { tenants } from '@tallybus/store/tables/tenants';
import { type User, users } from '@tallybus/store/tables/users';
import { hashToken } from '@tallybus/store/tokens';
import { eq } from 'drizzle-orm';
import type { Gateway } from '../gateway.ts';
import { findApiKey, isApiKey } from './api-keys.ts';
import { limitToIssuer } from './embed-issuer.ts';
import { type EmbedCredential, findEmbedToken, isEmbedToken } from './embed-tokens.ts';
import { findLoginState, saveLoginState } from './login-states.ts';
import { getDefinedRoles } from './roles.ts';
import { requireRecentSignOn } from './sign-on-deadline.ts';

/** The caller's credential, which can be revalidated without the secret. */
export type Credential =
  | { kind: 'login'; digest: string; epoch: number }
  | { kind: 'key'; id: string; ssoKeyDays: number }
  | EmbedCredential;

/** The authenticated user, with the tenant configuration that is current for the request. */
export interface Caller {
  identity: Identity;
  user: User;
  definedRoles: Role[];
  credential?: Credential;
  configuration: Configuration;
}

export function createUnauthenticatedError(): TallybusError {
  return new TallybusError('not_logged_in', 'Log in first: the token is missing or has ended.');
}

/** Takes a login's token, an API key or an embed token. */
export async function authenticate(gateway: Gateway, token: string): Promise<Caller> {
  const { store, ssoKeyDays } = gateway;
  if (token === '') throw createUnauthenticatedError();
  const digest = hashToken(token);
  if (isApiKey(token)) {
    const key = await findApiKey(store.db, digest);
    if (!key) throw createUnauthenticatedError();
    const { id, version, ...identity } = key;
    const configuration = store.configurationAt(identity.tenantId, version);
    return resolveCaller(configuration, identity, { kind: 'key', id, ssoKeyDays });
  }
  return (isEmbedToken(token) ? authenticateEmbedToken : authenticateLogin)(gateway, digest);
}

async function authenticateEmbedToken(gateway: Gateway, digest: string): Promise<Caller> {
  const credential = await findEmbedToken(gateway.redis, digest);
  if (!credential) throw createUnauthenticatedError();
  const { identity, issuer } = credential;
  const { configuration } = await revalidateCredential(gateway, issuer.identity, issuer.credential);
  return resolveCaller(configuration, identity, credential);
}

/** Authenticates again without the secret. Unlike `resolveCaller`, it also detects a logout. */
export async function revalidateCredential(
  gateway: Gateway,
  identity: Identity,
  credential: Credential,
): Promise<Caller> {
  if (credential.kind === 'login') return authenticateLogin(gateway, credential.digest);
  return resolveCaller(await gateway.store.configuration(identity.tenantId), identity, credential);
}

async function authenticateLogin(gateway: Gateway, digest: string): Promise<Caller> {
  const { redis, store } = gateway;
  const login = await findLogin(redis, digest);
  if (!login) throw createUnauthenticatedError();
  const { epoch: initialEpoch, ...identity } = login;
  const state = await findLoginState(store.db, identity.tenantId, digest);
  if (!state || state.isRevoked) throw createUnauthenticatedError();
  const configuration = store.configurationAt(identity.tenantId, state.version);
  const epoch = initialEpoch ?? state.epoch;
  if (epoch !== null)
    return resolveCaller(configuration, identity, { kind: 'login', digest, epoch });

  const caller = await resolveCaller(configuration, identity);
  const { loginEpoch } = caller.user;
  await saveLoginState(gateway, digest, { epoch: loginEpoch });
  return { ...caller, credential: { kind: 'login', digest, epoch: loginEpoch } };
}

export async function resolveCaller(
  configuration: Configuration,
  identity: Identity,
  credential?: Credential,
): Promise<Caller> {
  const user = await configuration.record(users, identity.userId);
  if (user?.status !== '0' || !(await isTenantEnabled(configuration)))
    throw createUnauthenticatedError();
  if (credential?.kind === 'embed') return resolveEmbeddedCaller(configuration, user, credential);
  // An embedded user has no access apart from its token.
  if (user.embedId !== null) throw createUnauthenticatedError();
  if (credential && !(await isCredentialValid(credential, user, configuration)))
    throw createUnauthenticatedError();
  if (credential?.kind === 'key') {
    await requireRecentSignOn(configuration.db, user, credential.ssoKeyDays);
  }
  const definedRoles = await getDefinedRoles(configuration, user);
  return { identity, user, definedRoles, credential, configuration };
}

async function resolveEmbeddedCaller(
  configuration: Configuration,
  storedUser: User,
  credential: EmbedCredential,
): Promise<Caller> {
  const { identity, epoch, expiresAt, agentIds } = credential;
  if (epoch !== storedUser.loginEpoch || expiresAt <= Date.now())
    throw createUnauthenticatedError();
  const { identity: issuerIdentity, credential: issuerCredential } = credential.issuer;
  const issuer = await resolveCaller(configuration, issuerIdentity, issuerCredential);
  const user = await limitToIssuer(issuer, storedUser, agentIds);
  if (!user) throw createUnauthenticatedError();
  return { identity, user, definedRoles: [], credential, configuration };
}

export function isTenantEnabled(configuration: Configuration): Promise<boolean> {
  const { db, tenantId } = configuration;
  return configuration.cached('tenant enabled', async () => {
    const [tenant] = await db.select().from(tenants).where(eq(tenants.id, tenantId));
    return tenant?.status === '0';
  });
}

async function isCredentialValid(
  credential: Exclude<Credential, EmbedCredential>,
  user: User,
  configuration: Configuration,
): Promise<boolean> {
  if (credential.kind === 'login') {
    return credential.epoch === user.loginEpoch || credential.digest === user.keptLogin;
  }
  const key = await configuration.record(apiKeys, credential.id);
  return key !== undefined && (key.expireTime === null || key.expireTime > new Date());
}

/** Rejects API keys, for an `action` whose effect would outlive the key. */
export function getLogin({ credential }: Caller, action: string): { digest: string } {
  if (credential?.kind === 'login') return credential;
  throw new TallybusError('forbidden', `An API key cannot ${action}. That takes a login.`);
}
