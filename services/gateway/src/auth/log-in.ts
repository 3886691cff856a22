import { TallybusError } from '@tallybus/contracts/errors';
import { writeAudit } from '@tallybus/store/audit';
import { startLogin } from '@tallybus/store/logins';
import type { User } from '@tallybus/store/tables/users';
import type { Gateway } from '../gateway.ts';
import { isTenantEnabled } from './caller.ts';
import { recordSignOn } from './sign-on-deadline.ts';

interface LoginOptions {
  method: 'password' | 'sso';
  address: string;
  seconds: number;
}

/** Creates a login for an authenticated user. */
export async function logIn(
  { store, redis }: Gateway,
  { id: userId, tenantId, status, loginEpoch: epoch }: User,
  { seconds, ...detail }: LoginOptions,
): Promise<{ access_token: string; expire_in: number }> {
  const enabled = status === '0' && (await isTenantEnabled(await store.configuration(tenantId)));
  await writeAudit(store.db, {
    tenantId,
    actorId: userId,
    action: 'user.login',
    target: `user:${userId}`,
    outcome: enabled ? 'ok' : 'refused',
    detail,
  });
  if (!enabled) {
    const subject = status === '0' ? "This account's tenant" : 'This account';
    throw new TallybusError('not_logged_in', `${subject} is disabled. Ask an administrator.`);
  }
  if (detail.method === 'sso') await recordSignOn(store.db, userId);
  const token = await startLogin(redis, { tenantId, userId, epoch }, seconds);
  return { access_token: token, expire_in: seconds };
}
