import { isDeepStrictEqual } from 'node:util';
import { userAttributesSchema } from '@tallybus/contracts/data-access';
import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import { loginsChanged } from '@tallybus/contracts/logins';
import { scheduleLogPurges } from '@tallybus/store/log-purges';
import { hashPassword } from '@tallybus/store/passwords';
import { endingLogins, revokeCredentials } from '@tallybus/store/revoke-credentials';
import { runs } from '@tallybus/store/tables/runs';
import { type User, users } from '@tallybus/store/tables/users';
import { and, eq, inArray, notInArray, sql } from 'drizzle-orm';
import { z } from 'zod';
import { getLogin } from '../../auth/caller.ts';
import { checkCanGrant, checkCanManage } from '../../auth/delegation.ts';
import { requirePermission } from '../../auth/require-login.ts';
import type { Change } from '../../crud/change.ts';
import { nameField, remarkField, statusField } from '../../crud/fields.ts';
import { contains, equals } from '../../crud/listing.ts';
import { defineResource, type SaveContext } from '../../crud/resource.ts';
import { viewSchema } from '../../crud/view.ts';
import { roleReference } from '../roles/resource.ts';

const { id, userName, nickName, email, status, createTime, updateTime } = users;

export const passwordField = z.string().min(8, 'must have at least 8 characters').max(200);

export const userResource = defineResource({
  name: 'user',
  path: '/system/user',
  permission: 'system:user',
  table: users,
  label: 'userName',
  idAlias: 'userId',
  fields: z.object({
    userName: nameField(200),
    nickName: z.string().max(200).optional(),
    email: z.string().max(254).optional(),
    password: passwordField.optional().describe('Required at first. Later it is a reset'),
    roles: z.array(nameField(64)).max(100).default(['user']),
    attributes: userAttributesSchema.default({}).describe('Row filters read them as `:user.name`'),
    status: statusField,
    remark: remarkField,
  }),
  references: [roleReference],

  async prepare(user, context) {
    const { caller, existing } = context;
    if (existing) checkCanManage(caller, existing);
    if (existing?.embedId) rejectEmbeddedUserEdit(existing, user);
    checkCanGrant(caller, user);
    if (existing && !isEnabledAdministrator(user))
      await requireRemainingAdministrator(context, [existing]);
    if (user.password !== undefined) {
      authorizePasswordChange(context);
      return { passwordHash: await hashPassword(user.password) };
    }
    if (!existing) throw createFieldError('password', 'required', 'a new user needs one.');
    return {};
  },

  async afterSave(userId, context) {
    const { db, existing } = context;
    const [saved] = await db.select().from(users).where(eq(id, userId));
    if (!existing || !saved) return;
    if (saved.status === '1') await revokeCredentials(db, saved.tenantId, [userId]);
    else if (saved.passwordHash !== existing.passwordHash) await revokeOtherLogins(context, userId);
    broadcastLoginChange(context, userId);
  },

  async beforeRemove(rows, change) {
    for (const user of rows) checkCanManage(change.caller, user);
    await requireRemainingAdministrator(change, rows);
    const userIds = rows.map((user) => user.id);
    await revokeCredentials(change.db, change.caller.identity.tenantId, userIds);
    await scheduleLogPurges(change.db, inArray(runs.userId, userIds));
    for (const userId of userIds) broadcastLoginChange(change, userId);
  },

  shown: {
    userId: z.string(),
    tenantId: z.string(),
    operator: z.boolean(),
    sso: z.boolean(),
    embedIssuerId: z.string().nullable(),
  },
  show: (user) => ({ userId: user.id, sso: user.ssoId !== null }),
  filters: {
    userName: contains(userName),
    nickName: contains(nickName),
    email: contains(email),
    status: equals(status),
    embedIssuerId: equals(users.embedIssuerId),
  },
  sortable: { id, userName, nickName, email, status, createTime, updateTime },
  order: { by: id },
});

/** An embedded user can be disabled or deleted, but never turned into an account. */
function rejectEmbeddedUserEdit(
  existing: User,
  edited: Pick<User, 'userName' | 'roles' | 'attributes'> & { password?: string },
): void {
  const fields = ['userName', 'roles', 'attributes'] as const;
  const changedField =
    edited.password === undefined
      ? fields.find((field) => !isDeepStrictEqual(existing[field], edited[field]))
      : 'password';
  if (!changedField) return;
  throw new TallybusError('forbidden', `The ${changedField} of an embedded user cannot be edited.`);
}

function isEnabledAdministrator(user: Pick<User, 'roles' | 'status'>): boolean {
  return user.status === '0' && user.roles.includes('admin');
}

/**
 * A tenant's changes are serialized, so two administrators cannot remove each other concurrently.
 */
async function requireRemainingAdministrator(
  { db, caller }: Change,
  removedUsers: User[],
): Promise<void> {
  if (removedUsers.some((user) => user.operator)) {
    throw new TallybusError('conflict', 'The operator must stay an enabled administrator.');
  }
  if (!removedUsers.some(isEnabledAdministrator)) return;
  const removedIds = removedUsers.map((user) => user.id);
  const isOtherAdministrator = and(
    eq(users.tenantId, caller.identity.tenantId),
    eq(status, '0'),
    notInArray(id, removedIds),
    sql`json_contains(${users.roles}, '"admin"')`,
  );
  if ((await db.$count(users, isOtherAdministrator)) > 0) return;
  throw new TallybusError('conflict', 'That would leave no administrator. Appoint another first.');
}

function authorizePasswordChange({ caller, existing }: SaveContext<typeof users>): void {
  if (!existing) return;
  requirePermission(caller, 'system:user:resetPwd');
  if (existing.id === caller.user.id) getLogin(caller, "set its own user's password");
  if (existing.ssoId === null) return;
  const message = `"${existing.userName}" signs on through the identity provider.`;
  throw createFieldError('password', 'sso_user', message, { userName: existing.userName });
}

/** Revokes all logins of `userId`, except the caller's current login. */
export async function revokeOtherLogins({ db, caller }: Change, userId: string): Promise<void> {
  const retainedDigest =
    userId === caller.user.id ? getLogin(caller, 'change a password').digest : undefined;
  await db.update(users).set(endingLogins(retainedDigest)).where(eq(id, userId));
}

/** After the commit, notifies every gateway to revalidate the sockets of `userId`. */
export function broadcastLoginChange(
  { gateway, caller, afterCommit }: Change,
  userId: string,
): void {
  afterCommit(() => gateway.bus.notify(loginsChanged, { ...caller.identity, userId }));
}

const namesSchema = z.array(z.string());
export const userInfoSchema = z.object({
  user: viewSchema(userResource),
  roles: namesSchema,
  permissions: namesSchema,
  traceUrl: z.string().optional().describe("For those who may see everyone's runs"),
});
