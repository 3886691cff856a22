import { randomInt } from 'node:crypto';
import { TallybusError } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import type { EarlierTurn, Job } from '@tallybus/contracts/job';
import type { ChatRequest } from '@tallybus/contracts/socket-frames';
import type { Configuration } from '@tallybus/store/configuration';
import { prepared } from '@tallybus/store/database';
import type { Store } from '@tallybus/store/store';
import { runs } from '@tallybus/store/tables/runs';
import { sessions } from '@tallybus/store/tables/sessions';
import { tenants } from '@tallybus/store/tables/tenants';
import { and, eq, exists, sql } from 'drizzle-orm';

/** A stateless request passes its `earlier` turns instead of a `sessionId`. */
export type RunRequest =
  ChatRequest | (Omit<ChatRequest, 'sessionId'> & { earlier: EarlierTurn[] });

const selectOwnSession = prepared((db) =>
  db
    .select({
      version: tenants.version,
      hasHistory: exists(
        db.select({ one: sql`1` }).from(runs).where(eq(runs.sessionId, sessions.id)),
      ).mapWith((found) => Number(found) === 1),
    })
    .from(sessions)
    .innerJoin(tenants, eq(tenants.id, sessions.tenantId))
    .where(
      and(
        eq(sessions.id, sql.placeholder('sessionId')),
        eq(sessions.userId, sql.placeholder('userId')),
      ),
    )
    .prepare(),
);

/** Loads the run's session information and the tenant's current configuration. */
export async function loadConversation(
  store: Store,
  identity: Identity,
  request: RunRequest,
): Promise<Pick<Job, 'sessionId' | 'hasHistory' | 'earlier'> & { configuration: Configuration }> {
  if ('earlier' in request) {
    // A stateless run gets an unpersisted session, with an id above the range of stored ids.
    const sessionId = String(2 ** 52 + randomInt(2 ** 47));
    const configuration = await store.configuration(identity.tenantId);
    return { sessionId, hasHistory: false, earlier: request.earlier, configuration };
  }
  const { sessionId } = request;
  const [session] = await selectOwnSession(store.db).execute({ ...identity, sessionId });
  if (!session) {
    const message = `You have no session ${sessionId}. Create one with POST /system/session.`;
    throw new TallybusError('session_not_found', message);
  }
  const configuration = store.configurationAt(identity.tenantId, session.version);
  return { sessionId, hasHistory: session.hasHistory, configuration };
}
