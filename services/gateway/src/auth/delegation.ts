import { isDeepStrictEqual } from 'node:util';
import { isAdministrator } from '@tallybus/authorization/agent-access';
import { TallybusError } from '@tallybus/contracts/errors';
import type { User } from '@tallybus/store/tables/users';
import type { Caller } from './caller.ts';
import { hasPermission } from './permissions.ts';

type Access = Pick<User, 'roles' | 'attributes'>;

/**
 * Roles and attributes also grant access to agents and rows, so comparing permissions is not enough.
 * Attributes must be equal: under NOT IN, a subset of a list exposes more rows.
 */
export function findExcessAccess(
  { user }: Caller,
  { roles, attributes }: Access,
): string | undefined {
  if (isAdministrator(user)) return undefined;
  const role = roles.find((key) => !user.roles.includes(key));
  if (role !== undefined) return `the role ${role}`;
  const name = Object.keys(attributes).find(
    (key) => !isDeepStrictEqual(attributes[key], user.attributes[key]),
  );
  return name === undefined ? undefined : `a value of the attribute ${name}`;
}

export function checkCanGrant(caller: Caller, access: Access): void {
  const missing = findExcessAccess(caller, access);
  if (!missing) return;
  throw new TallybusError('forbidden', `You cannot grant ${missing}, which you do not hold.`);
}

/** Editing an account allows taking it over, so `user` must have no more access than `caller`. */
export function checkCanManage(caller: Caller, user: User): void {
  if (user.operator && user.id !== caller.user.id) {
    throw new TallybusError('forbidden', "Only the operator may change the operator's account.");
  }
  const missing = findExcessAccess(caller, user);
  if (!missing) return;
  const message = `You cannot change "${user.userName}", who holds ${missing} that you do not.`;
  throw new TallybusError('forbidden', message);
}

export function checkHasPermissions(caller: Caller, permissions: string[]): void {
  const missing = permissions.find((permission) => !hasPermission(caller, permission));
  if (!missing) return;
  const message = `You cannot save or delete a role with ${missing}, which you do not hold.`;
  throw new TallybusError('forbidden', message);
}
