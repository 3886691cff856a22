import { TallybusError } from '@tallybus/contracts/errors';

/** What a check throws: what is wrong, and how to mend it. */
export function problem(message: string): TallybusError {
  return new TallybusError('service_unavailable', message);
}
