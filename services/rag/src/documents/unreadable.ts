import { TallybusError } from '@tallybus/contracts/errors';

/** The reason that a document's owner is shown. */
export function unreadable(reason: string, cause?: unknown): TallybusError {
  return new TallybusError('invalid_request', reason, { cause });
}
