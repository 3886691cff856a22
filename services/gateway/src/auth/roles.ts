import type { Configuration } from '@tallybus/store/configuration';
import { type Role, roles } from '@tallybus/store/tables/roles';
import type { User } from '@tallybus/store/tables/users';
import { eq } from 'drizzle-orm';

export const builtInRoles = ['admin', 'user'];

export function definedRoles(configuration: Configuration): Promise<Role[]> {
  const { db, tenantId } = configuration;
  return configuration.cached('roles', async () =>
    db.select().from(roles).where(eq(roles.tenantId, tenantId)).orderBy(roles.roleKey),
  );
}

/** Those of the user's roles that the tenant has defined. */
export async function getDefinedRoles(configuration: Configuration, user: User): Promise<Role[]> {
  return (await definedRoles(configuration)).filter(({ roleKey }) => user.roles.includes(roleKey));
}
