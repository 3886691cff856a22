import { setAccessValueVerifier } from '@tallybus/authorization/access-values';
import type { Bus } from '@tallybus/bus/bus';
import { type AccessValueRequest, verifyAccessValues } from '@tallybus/contracts/access-values';
import type { Service } from '@tallybus/runtime/service';
import type { Store } from '@tallybus/store/store';
import type { AuthorizedSchemas } from '../authorized-schemas.ts';

/** Verifies access values for the other services, and for this one's own stored results. */
export function serveAccessValues(bus: Bus, store: Store, views: AuthorizedSchemas): Service {
  async function verifyRequest(request: AccessValueRequest): Promise<{ isValid: boolean }> {
    const { valueSets, ...access } = request;
    const { view } = await views.open(access);
    return { isValid: await view.accessValues.verifyValues(valueSets) };
  }
  setAccessValueVerifier(store.db, verifyRequest);
  return bus.serve(verifyAccessValues, verifyRequest);
}
