import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
  OAuthTokens,
} from '@modelcontextprotocol/client';
import { type Fetch, guardedFetch } from '@tallybus/runtime/outbound-http';
import { limitMessages } from '../servers/limit-messages.ts';

const requestTimeoutMs = 8000;

/** Fixed at sign-in, so that a server cannot redirect a later refresh to another address. */
export interface OauthConnection {
  /** The only MCP server that receives the access token. */
  baseUrl: string;
  resource: string;
  metadata: AuthorizationServerMetadata;
  clientInformation: OAuthClientInformationMixed;
  allowsPrivateAddresses: boolean;
}

export interface Credentials extends OauthConnection {
  accessToken: string;
  refreshToken?: string;
  /** In ms since the epoch. Unset if the server gave no lifetime. */
  refreshTime?: number;
}

export function toCredentials(connection: OauthConnection, tokens: OAuthTokens): Credentials {
  const { access_token: accessToken, refresh_token: refreshToken, expires_in: seconds } = tokens;
  // At 90% of its lifetime, so that a token does not expire in transit.
  const refreshTime = seconds === undefined ? undefined : Date.now() + seconds * 900;
  return { ...connection, accessToken, refreshToken, refreshTime };
}

export function createOauthFetch(allowsPrivateAddresses: boolean): Fetch {
  const send = guardedFetch({ trusted: allowsPrivateAddresses });
  return async (url, init) => {
    const response = await send(url, { ...init, signal: AbortSignal.timeout(requestTimeoutMs) });
    return limitMessages(response, () => {});
  };
}
