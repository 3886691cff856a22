import { writeAudit } from '@tallybus/store/audit';
import { changeConfiguration } from '@tallybus/store/configuration';
import type { Database } from '@tallybus/store/database';
import type { Caller } from '../auth/caller.ts';
import type { Gateway } from '../gateway.ts';
import type { Warning } from './resource.ts';

type Effect = () => unknown;

/** One caller's transaction. All of its saves and deletions commit or roll back together. */
export interface Change {
  /** The transaction. `caller.configuration` does not see what it has written. */
  db: Database;
  gateway: Gateway;
  caller: Caller;
  afterCommit(effect: Effect): void;
  /** Collects save warnings. If undefined, they are discarded. */
  warnings?: Warning[];
}

type Work<Result> = (change: Change) => Promise<Result>;

/** For records of the tenant: every replica sees the change with its next request. */
export function changeTenant<Result>(
  gateway: Gateway,
  caller: Caller,
  work: Work<Result>,
): Promise<Result> {
  const { tenantId } = caller.identity;
  return runWithEffects(gateway, (afterCommit) =>
    serializeByTenant(tenantId, () =>
      changeConfiguration(gateway.store.db, tenantId, (db) =>
        work({ db, gateway, caller, afterCommit }),
      ),
    ),
  );
}

const pendingChanges = new Map<string, Promise<unknown>>();

/**
 * The database serializes a tenant's changes anyway, but each waiter there holds a connection.
 * Queueing in process keeps the pool free for the requests that the active change makes.
 */
function serializeByTenant<Result>(tenantId: string, work: () => Promise<Result>): Promise<Result> {
  const pendingChange = (pendingChanges.get(tenantId) ?? Promise.resolve()).then(work, work);
  pendingChanges.set(tenantId, pendingChange);
  return pendingChange;
}

/** For the caller's own records, which nothing caches. */
export function changeOwn<Result>(
  gateway: Gateway,
  caller: Caller,
  work: Work<Result>,
): Promise<Result> {
  return runWithEffects(gateway, (afterCommit) =>
    gateway.store.db.transaction((db) => work({ db, gateway, caller, afterCommit })),
  );
}

async function runWithEffects<Result>(
  { logger }: Gateway,
  transact: (afterCommit: Change['afterCommit']) => Promise<Result>,
): Promise<Result> {
  const effects: Effect[] = [];
  const result = await transact((effect) => effects.push(effect));
  for (const effect of effects) {
    try {
      await effect();
    } catch (err) {
      // The transaction has committed, so an effect's failure is only logged.
      logger.error({ err }, 'work that follows a change failed');
    }
  }
  return result;
}

export function auditChange(
  { db, caller: { identity } }: Pick<Change, 'db' | 'caller'>,
  event: { thing: string; verb: string; id: string; detail: Record<string, unknown> },
): Promise<void> {
  const thing = event.thing.replaceAll(' ', '').toLowerCase();
  return writeAudit(db, {
    tenantId: identity.tenantId,
    actorId: identity.userId,
    action: `${thing}.${event.verb}`,
    target: `${thing}:${event.id}`,
    outcome: 'ok',
    detail: event.detail,
  });
}
