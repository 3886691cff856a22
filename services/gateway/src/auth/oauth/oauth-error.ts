import { TallybusError } from '@tallybus/contracts/errors';

type OauthErrorCode =
  | 'invalid_grant'
  | 'invalid_target'
  | 'invalid_redirect_uri'
  | 'invalid_client_metadata'
  | 'unsupported_grant_type';

/** An invalid request, with the `error` value that the OAuth specifications define for it. */
export class OauthError extends TallybusError {
  readonly oauthCode: OauthErrorCode;

  constructor(oauthCode: OauthErrorCode, message: string) {
    super('invalid_request', message);
    this.oauthCode = oauthCode;
  }
}
