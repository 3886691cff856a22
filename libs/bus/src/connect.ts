import { connect, type NatsConnection } from '@nats-io/transport-node';
import { TallybusError } from '@tallybus/contracts/errors';
import { type Environment, readSettings } from '@tallybus/runtime/settings';
import { z } from 'zod';
import { readCredentials } from './credentials.ts';

const settings = z.object({
  TALLYBUS_NATS_URL: z
    .string()
    .transform((urls) => urls.split(',').map((url) => url.trim()))
    .pipe(z.array(z.url({ protocol: /^(nats|tls)$/ }))),
});

/** Replies to a service come under its own name, so that permissions can keep others from them. */
export function getInboxPrefix(name: string): string {
  return `_INBOX.${name}`;
}

/** The URL may list a cluster's servers, with commas. The first one's credentials serve for all. */
export async function connectToNats(env: Environment, name: string): Promise<NatsConnection> {
  const urls = readSettings(settings, env).TALLYBUS_NATS_URL.map((url) => new URL(url));
  const servers = urls.map(({ host }) => host);
  const credentials = readCredentials(env, urls);
  try {
    return await connect({
      name,
      servers,
      ...credentials,
      inboxPrefix: getInboxPrefix(name),
      // Only the addresses that were configured, and not those that a server advertises.
      ignoreClusterUpdates: true,
      // Two refusals in a row, as while credentials are changed, would close the connection for good.
      ignoreAuthErrorAbort: true,
      maxReconnectAttempts: -1,
      reconnectTimeWait: 250,
      // A server that has vanished without closing the socket is given up after three of these.
      pingInterval: 3000,
      noAsyncTraces: true,
    });
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : 'no answer';
    const message = `Cannot connect to NATS at ${servers.join(', ')} (${reason}). Check TALLYBUS_NATS_URL and its credentials.`;
    throw new TallybusError('service_unavailable', message, { cause });
  }
}
