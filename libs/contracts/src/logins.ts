import { z } from 'zod';
import type { Identity } from './identity.ts';
import { defineBroadcast } from './subject.ts';

/** Gateways check the logins of the open sockets of this user, or of the whole tenant. */
export const loginsChanged = defineBroadcast({
  name: 'tallybus.notice.logins',
  notice: z.object({ tenantId: z.string(), userId: z.string().optional() }),
});

export function concerns(
  { tenantId, userId }: z.infer<typeof loginsChanged.notice>,
  identity: Identity | undefined,
): boolean {
  return identity?.tenantId === tenantId && (!userId || identity.userId === userId);
}
