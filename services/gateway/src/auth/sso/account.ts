import { isDeepStrictEqual } from 'node:util';
import { TallybusError } from '@tallybus/contracts/errors';
import { loginsChanged } from '@tallybus/contracts/logins';
import { writeAudit } from '@tallybus/store/audit';
import { describeChanges } from '@tallybus/store/audit-changes';
import { changeConfiguration } from '@tallybus/store/configuration';
import type { Database } from '@tallybus/store/database';
import { incrementRevision } from '@tallybus/store/record-revision';
import { revokeCredentials } from '@tallybus/store/revoke-credentials';
import { type User, users } from '@tallybus/store/tables/users';
import { hashToken } from '@tallybus/store/tokens';
import { and, eq } from 'drizzle-orm';
import type { Gateway } from '../../gateway.ts';
import { isTenantEnabled } from '../caller.ts';
import { builtInRoles, definedRoles } from '../roles.ts';
import { type Claims, getStringClaim, mapAttributes, mapRoles } from './claims.ts';
import type { SsoSettings } from './settings.ts';

interface Link {
  tenantId: string;
  ssoId: string;
}
type Profile = Pick<User, 'nickName' | 'email' | 'roles' | 'attributes'>;

/** Creates or updates the account that `claims` identify. */
export async function provisionAccount(
  { store, bus }: Gateway,
  claims: Claims,
  settings: SsoSettings,
): Promise<User> {
  const tenantId = settings.TALLYBUS_OIDC_TENANT;
  const configuration = await store.configuration(tenantId);
  if (!(await isTenantEnabled(configuration))) {
    throw new TallybusError('not_logged_in', 'This tenant is disabled.');
  }
  const link = { tenantId, ssoId: hashToken(JSON.stringify([claims.iss, claims.sub])) };
  const known = [...builtInRoles, ...(await definedRoles(configuration)).map((it) => it.roleKey)];
  const profile = {
    nickName: getStringClaim(claims, 'name', 200),
    email: getStringClaim(claims, 'email', 254),
    roles: mapRoles(claims, settings).filter((role) => known.includes(role)),
    attributes: mapAttributes(claims, settings),
  };
  let user = await findLinkedUser(store.db, link);
  // An unchanged account is not written, because a write invalidates the tenant's caches.
  const stale = user ? !isDeepStrictEqual(user, { ...user, ...profile }) : profile.roles.length > 0;
  if (stale) {
    user = await changeConfiguration(store.db, tenantId, (db) =>
      upsertUser(db, link, profile, claims),
    );
    bus.notify(loginsChanged, { tenantId, userId: user.id });
  }
  if (user && user.roles.length > 0) return user;
  throw new TallybusError('forbidden', 'None of your groups gives you a role in Tallybus.');
}

async function findLinkedUser(db: Database, { tenantId, ssoId }: Link): Promise<User | undefined> {
  const [user] = await db
    .select()
    .from(users)
    .where(and(eq(users.tenantId, tenantId), eq(users.ssoId, ssoId)));
  return user;
}

async function upsertUser(
  db: Database,
  link: Link,
  profile: Profile,
  claims: Claims,
): Promise<User> {
  const known = await findLinkedUser(db, link);
  if (known) {
    await db
      .update(users)
      .set({ ...profile, ...incrementRevision(users) })
      .where(eq(users.id, known.id));
    if (profile.roles.length === 0) await revokeCredentials(db, link.tenantId, [known.id]);
  } else {
    const userName = await getUniqueUserName(db, link, claims);
    await db.insert(users).values({ ...link, ...profile, userName });
  }
  const user = (await findLinkedUser(db, link)) as User;
  const changed = (Object.keys(profile) as (keyof Profile)[]).filter(
    (field) => !isDeepStrictEqual(known?.[field], profile[field]),
  );
  await writeAudit(db, {
    tenantId: link.tenantId,
    actorId: user.id,
    action: known ? 'user.update' : 'user.create',
    target: `user:${user.id}`,
    outcome: 'ok',
    detail: { by: 'sso', roles: profile.roles, changes: describeChanges(changed, known, profile) },
  });
  return user;
}

/** Appends a suffix on a name collision. Accounts are never linked by name. */
async function getUniqueUserName(
  db: Database,
  { tenantId, ssoId }: Link,
  claims: Claims,
): Promise<string> {
  const names = ['preferred_username', 'email', 'sub'].map((name) =>
    getStringClaim(claims, name, 180),
  );
  const preferredName = names.find((name) => name !== null) ?? 'user';
  const conflictCount = await db.$count(
    users,
    and(eq(users.tenantId, tenantId), eq(users.userName, preferredName)),
  );
  return conflictCount === 0 ? preferredName : `${preferredName}-${ssoId.slice(0, 8)}`;
}
