import { TallybusError } from '@tallybus/contracts/errors';
import type { Database } from '@tallybus/store/database';
import { type User, users } from '@tallybus/store/tables/users';
import { eq, sql } from 'drizzle-orm';
import { formatTime } from '../http/time.ts';

const dayMs = 86_400_000;

/** When a single-sign-on user's API keys stop working. Null for a local account. */
export function getSignOnDeadline(user: User, keyDays: number): Date | null {
  if (user.ssoId === null) return null;
  return new Date(Number(user.lastSignOnTime ?? user.createTime) + keyDays * dayMs);
}

/** Does not raise the tenant's version, so a cached user may have an earlier `lastSignOnTime`. */
export async function recordSignOn(db: Database, userId: string): Promise<void> {
  // Plain SQL, because a sign-on is not an edit and must not trigger the columns' update hooks.
  await db.execute(
    sql`UPDATE ${users} SET ${users.lastSignOnTime} = ${new Date()} WHERE ${users.id} = ${userId}`,
  );
}

/** The provider does not report that a user has left; the only evidence is a missing sign-on. */
export async function requireRecentSignOn(
  db: Database,
  cachedUser: User,
  keyDays: number,
): Promise<void> {
  const cachedDeadline = getSignOnDeadline(cachedUser, keyDays);
  if (cachedDeadline === null || cachedDeadline > new Date()) return;
  const [user = cachedUser] = await db.select().from(users).where(eq(users.id, cachedUser.id));
  const deadline = getSignOnDeadline(user, keyDays);
  if (deadline === null || deadline > new Date()) return;
  throw new TallybusError(
    'not_logged_in',
    `This API key stopped working at ${formatTime(deadline)}, because its user has not signed on for ${keyDays} days. Sign on to the web app to reactivate it.`,
  );
}
