import { Configuration } from '@tallybus/store/configuration';
import { type Change, changeTenant } from '../crud/change.ts';
import type { Gateway } from '../gateway.ts';
import { type Caller, resolveCaller } from './caller.ts';

/** Reauthenticates under the tenant's lock, so that a login being revoked cannot create credentials. */
export function changeAsLogin<Result>(
  gateway: Gateway,
  caller: Caller,
  work: (change: Change) => Promise<Result>,
): Promise<Result> {
  const { identity, credential, configuration } = caller;
  return changeTenant(gateway, caller, async (change) => {
    const uncached = new Configuration(change.db, identity.tenantId, configuration.version);
    await resolveCaller(uncached, identity, credential);
    return work(change);
  });
}
