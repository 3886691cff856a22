import { z } from 'zod';
import { grantablePermissions, isDefaultPermission } from '../../auth/permissions.ts';
import { definedRoles } from '../../auth/roles.ts';
import type { App } from '../../gateway.ts';
import { ok, okSchema } from '../../http/envelope.ts';

const roleOptionSchema = z.object({
  roleKey: z.string(),
  roleName: z.string(),
  permissions: z.array(z.string()),
  builtIn: z.boolean(),
});

export function registerRoleRoutes(app: App): void {
  const config = { permission: 'system:role:list' };

  app.get(
    '/system/role/permissions',
    {
      config,
      schema: {
        summary: 'Every permission that a role may hold',
        response: okSchema(z.array(z.string())),
      },
    },
    () => ok(grantablePermissions()),
  );

  app.get(
    '/system/role/optionselect',
    {
      config,
      schema: {
        summary: 'Built-in and defined roles',
        response: okSchema(z.array(roleOptionSchema)),
      },
    },
    async ({ caller }) => {
      const allPermissions = grantablePermissions();
      const customRoles = await definedRoles(caller.configuration);
      return ok([
        { roleKey: 'admin', roleName: 'Administrator', permissions: allPermissions, builtIn: true },
        {
          roleKey: 'user',
          roleName: 'User',
          permissions: allPermissions.filter(isDefaultPermission),
          builtIn: true,
        },
        ...customRoles.map((role) => roleOptionSchema.parse({ ...role, builtIn: false })),
      ]);
    },
  );
}
