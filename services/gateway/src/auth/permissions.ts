import { isAdministrator } from '@tallybus/authorization/agent-access';
import type { Caller } from './caller.ts';

const defaultPermissionPrefixes = [
  'system:session:',
  'system:message:',
  'system:apikey:',
  'agent:run:',
  'agent:pin:',
];
const operatorPermissionPrefix = 'system:tenant:';

const declaredPermissions = new Set<string>();

/** Registers a grantable permission. Route permissions are registered automatically. */
export function declarePermission(permission: string): string {
  declaredPermissions.add(permission);
  return permission;
}

/** Every permission that a role may have. `admin` has all of them. */
export function grantablePermissions(): string[] {
  return [...declaredPermissions]
    .filter((permission) => !permission.startsWith(operatorPermissionPrefix))
    .sort();
}

export function isDefaultPermission(permission: string): boolean {
  return defaultPermissionPrefixes.some((prefix) => permission.startsWith(prefix));
}

export function hasPermission({ user, definedRoles }: Caller, permission: string): boolean {
  if (permission.startsWith(operatorPermissionPrefix)) return user.operator;
  return (
    isAdministrator(user) ||
    (user.roles.includes('user') && isDefaultPermission(permission)) ||
    definedRoles.some(({ permissions }) => permissions.includes(permission))
  );
}

export function getPermissions(caller: Caller): string[] {
  return [...declaredPermissions].filter((permission) => hasPermission(caller, permission)).sort();
}
