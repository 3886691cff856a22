import { randomBytes } from 'node:crypto';
import { defaultTenantId as tenantId } from '@tallybus/contracts/identity';
import { type Environment, readSettings } from '@tallybus/runtime/settings';
import type { Database } from '@tallybus/store/database';
import { hashPassword } from '@tallybus/store/passwords';
import { users } from '@tallybus/store/tables/users';
import { and, eq } from 'drizzle-orm';
import { z } from 'zod';

/** A longer one could be stored, but never used to log in. */
export const passwordSchema = z.string().min(1).max(200);

const settings = z.object({ TALLYBUS_ADMIN_PASSWORD: passwordSchema.optional() });

export function generatePassword(): string {
  return randomBytes(15).toString('base64url');
}

/** Creates `admin` if nobody operates this installation. Gives the password if it made one up. */
export async function ensureOperator(
  db: Database,
  env: Environment,
): Promise<{ operatorId: string; password?: string }> {
  const [operator] = await db
    .select({ id: users.id })
    .from(users)
    .where(and(eq(users.tenantId, tenantId), eq(users.operator, true)))
    .orderBy(users.status, users.id)
    .limit(1);
  if (operator) return { operatorId: operator.id };

  const chosen = readSettings(settings, env).TALLYBUS_ADMIN_PASSWORD;
  const password = chosen ?? generatePassword();
  const [{ insertId }] = await db.insert(users).values({
    tenantId,
    userName: 'admin',
    passwordHash: await hashPassword(password),
    roles: ['admin'],
    attributes: {},
    operator: true,
  });
  return { operatorId: String(insertId), password: chosen ? undefined : password };
}
