import type { Fetch } from '@tallybus/runtime/outbound-http';
import { ServerFault } from '../servers/server-fault.ts';
import type { TokenSource } from './token-source.ts';

/** Adds the access token to requests for the origin of `baseUrl`, and refreshes it after HTTP 401. */
export function authorizeFetch(send: Fetch, baseUrl: string, tokens: TokenSource): Fetch {
  const { origin } = new URL(baseUrl);
  return async (url, init) => {
    function sendWithToken(token: string | undefined): Promise<Response> {
      const headers = new Headers(init?.headers);
      if (token) headers.set('authorization', `Bearer ${token}`);
      return send(url, { ...init, headers: [...headers] });
    }
    const token = new URL(url).origin === origin ? await tokens.getToken() : undefined;
    const response = await sendWithToken(token);
    if (response.status !== 401 || !token) return response;
    await response.body?.cancel();
    const renewedToken = await tokens.refreshToken(token);
    // Only the caller knows whether a call is read-only, and so may be sent again.
    if (typeof init?.body === 'string' && JSON.parse(init.body).method === 'tools/call') {
      throw new ServerFault('expired', 'The server rejected the OAuth token (HTTP 401).');
    }
    return sendWithToken(renewedToken);
  };
}
