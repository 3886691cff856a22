import { type AccessValueRequest, verifyAccessValues } from '@tallybus/contracts/access-values';
import type { AccessSnapshot, Policy } from '@tallybus/contracts/data-access';
import type { Configuration } from '@tallybus/store/configuration';
import type { Database } from '@tallybus/store/database';
import { LRUCache } from 'lru-cache';

type Verifier = (request: AccessValueRequest) => Promise<{ isValid: boolean }>;

interface Requester {
  request(
    subject: typeof verifyAccessValues,
    request: AccessValueRequest,
    options: { signal: AbortSignal },
  ): ReturnType<Verifier>;
}

const requestTimeoutMs = 15_000;
/** A page of messages waits once for an unreachable source, not once for each message. */
const retryDelayMs = 2000;

const verifiers = new WeakMap<Database, Verifier>();

/** Only sql-tool connects to data sources. A service that sets no verifier withholds instead. */
export function setAccessValueVerifier(db: Database, verify: Verifier): void {
  const recentFailures = new LRUCache<string, true>({ max: 1000, ttl: retryDelayMs });
  verifiers.set(db, async (request) => {
    const key = `${request.dataSourceId}:${request.userId}`;
    if (recentFailures.has(key)) return { isValid: false };
    return verify(request).catch(() => {
      recentFailures.set(key, true);
      return { isValid: false };
    });
  });
}

export function verifyAccessValuesOverBus(db: Database, bus: Requester): void {
  setAccessValueVerifier(db, (request) =>
    bus.request(verifyAccessValues, request, { signal: AbortSignal.timeout(requestTimeoutMs) }),
  );
}

/** True for every filter with a subquery, and also for one that has the keyword in a string. */
export function mayReadAccessTable({ rowFilter = '' }: Policy): boolean {
  return /\bselect\b/i.test(rowFilter);
}

/** Whether the access tables still grant what they did. False if they cannot be read. */
export async function areAccessValuesValid(
  { db, tenantId }: Configuration,
  userId: string,
  snapshots: AccessSnapshot[],
): Promise<boolean> {
  for (const [dataSourceId, group] of Map.groupBy(snapshots, (item) => item.dataSourceId)) {
    const valueSets = group.flatMap(({ accessValues = [] }) => accessValues);
    if (valueSets.length === 0) continue;
    const verdict = await verifiers.get(db)?.({ tenantId, userId, dataSourceId, valueSets });
    if (!verdict?.isValid) return false;
  }
  return true;
}
