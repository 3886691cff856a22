import { TallybusClient } from '@tallybus/client/client';
import { ClientError } from '@tallybus/client/client-error';
import type { ErrorCode } from '@tallybus/contracts/errors';
import { gatewayUrl } from './gateway-url.ts';
import { Store, savedStore } from './store.ts';

export const token = savedStore('token');
export const reconnecting = new Store(false);

export const client = new TallybusClient({
  url: gatewayUrl,
  token: token.get() ?? undefined,
  WebSocket,
  // A closed laptop or a tunnel can last any time, and the run's log waits.
  reconnectMs: Number.POSITIVE_INFINITY,
  onReconnecting: reconnecting.set,
});

token.subscribe(() => {
  client.close();
  client.token = token.get() ?? undefined;
});

export function isError(error: unknown, ...codes: ErrorCode[]): error is ClientError {
  return error instanceof ClientError && codes.includes(error.code);
}

export function noticeEndedLogin(error: unknown): void {
  if (token.get() !== null && isError(error, 'not_logged_in')) token.set(null);
}
