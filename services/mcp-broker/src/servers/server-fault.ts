import { TallybusError } from '@tallybus/contracts/errors';

/**
 * `rejected`: the server no longer knows the session, so it ran nothing. `lost`: the connection
 * failed, before or after the server acted. `silent`: the time ran out. `answered`: it said no.
 * `expired`: it rejected the OAuth token, which has been refreshed since.
 */
export type FaultKind = 'rejected' | 'lost' | 'silent' | 'answered' | 'expired';

export class ServerFault extends TallybusError {
  readonly kind: FaultKind;
  readonly httpStatus: number | undefined;
  /** The end of what a command wrote to stderr before it failed. */
  stderr = '';

  constructor(kind: FaultKind, message: string, httpStatus?: number) {
    super('source_unavailable', message);
    this.kind = kind;
    this.httpStatus = httpStatus;
  }
}

export function isFault(error: unknown, ...kinds: FaultKind[]): error is ServerFault {
  return error instanceof ServerFault && kinds.includes(error.kind);
}
