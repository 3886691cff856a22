import { text } from 'node:stream/consumers';
import { TallybusError } from '@tallybus/contracts/errors';
import { defaultTenantId } from '@tallybus/contracts/identity';
import { changeConfiguration } from '@tallybus/store/configuration';
import { migrate } from '@tallybus/store/migrate';
import { hashPassword } from '@tallybus/store/passwords';
import { incrementRevision } from '@tallybus/store/record-revision';
import { endingLogins } from '@tallybus/store/revoke-credentials';
import { users } from '@tallybus/store/tables/users';
import { and, eq } from 'drizzle-orm';
import { generatePassword, passwordSchema } from '../bootstrap/operator.ts';
import { withControlDatabase } from '../stack/control-database.ts';

export async function resetPassword(
  userName: string,
  { tenant = defaultTenantId, passwordStdin }: { tenant?: string; passwordStdin?: boolean },
): Promise<void> {
  const password = passwordStdin ? await readPassword() : generatePassword();
  const passwordHash = await hashPassword(password);
  await withControlDatabase('reset-password', async (store) => {
    await migrate(store);
    const [{ affectedRows }] = await changeConfiguration(store.db, tenant, async (db) =>
      db
        .update(users)
        .set({ passwordHash, status: '0', ...endingLogins(), ...incrementRevision(users) })
        .where(and(eq(users.tenantId, tenant), eq(users.userName, userName))),
    );
    if (affectedRows === 0) {
      throw new TallybusError('not_found', `There is no user "${userName}" in tenant ${tenant}.`);
    }
    console.log(
      `The password of ${userName} is ${passwordStdin ? 'changed.' : `now: ${password}`}`,
    );
  });
}

async function readPassword(): Promise<string> {
  const password = passwordSchema.safeParse((await text(process.stdin)).replace(/\r?\n$/, ''));
  if (password.success) return password.data;
  throw new TallybusError('invalid_request', 'The password on stdin must be 1 to 200 characters.');
}
