import { createFieldError } from '@tallybus/contracts/errors';
import { roles } from '@tallybus/store/tables/roles';
import { z } from 'zod';
import { checkHasPermissions } from '../../auth/delegation.ts';
import { grantablePermissions } from '../../auth/permissions.ts';
import { builtInRoles } from '../../auth/roles.ts';
import { nameField, remarkField } from '../../crud/fields.ts';
import { contains } from '../../crud/listing.ts';
import { defineResource, type Reference } from '../../crud/resource.ts';

const { id, roleKey, roleName, createTime, updateTime } = roles;

/** For a record whose field `roles` names roles. */
export const roleReference = {
  field: 'roles',
  table: roles,
  by: roleKey,
  noun: 'role',
  builtIn: builtInRoles,
} as const satisfies Reference;

export const roleResource = defineResource({
  name: 'role',
  path: '/system/role',
  permission: 'system:role',
  table: roles,
  label: 'roleKey',
  fields: z.object({
    roleKey: nameField(64)
      .regex(/^[\p{L}\p{N}_.-]+$/u, 'may hold only letters, digits, _, . and -')
      .refine((key) => !builtInRoles.includes(key.toLowerCase()), 'is a built-in role')
      .describe('What users, agents and policies call the role. It cannot be changed'),
    roleName: nameField(200).optional().describe('By default the key'),
    permissions: z
      .array(z.string().max(100))
      .max(1000)
      .overwrite((names) => [...new Set(names)].sort())
      .default([]),
    remark: remarkField,
  }),
  prepare(role, { caller, existing }) {
    if (existing && existing.roleKey !== role.roleKey) {
      throw createFieldError('roleKey', 'immutable', 'cannot be changed. Define a new role.');
    }
    const previousPermissions = existing?.permissions ?? [];
    const allowedPermissions = [...grantablePermissions(), ...previousPermissions];
    const unknownPermission = role.permissions.find((name) => !allowedPermissions.includes(name));
    if (unknownPermission !== undefined) {
      const message = `a role cannot hold "${unknownPermission}". GET /system/role/permissions lists those that it can.`;
      throw createFieldError('permissions', 'invalid_value', message, {
        permission: unknownPermission,
      });
    }
    checkHasPermissions(caller, [...role.permissions, ...previousPermissions]);
    return { roleName: role.roleName ?? role.roleKey };
  },
  beforeRemove(rows, { caller }) {
    for (const { permissions } of rows) checkHasPermissions(caller, permissions);
  },
  filters: { roleKey: contains(roleKey), roleName: contains(roleName) },
  sortable: { id, roleKey, roleName, createTime, updateTime },
  order: { by: roleKey },
});
