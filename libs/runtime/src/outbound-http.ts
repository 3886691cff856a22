import { isIP, type LookupFunction } from 'node:net';
import { hasCode, TallybusError } from '@tallybus/contracts/errors';
import {
  Agent,
  buildConnector,
  type Dispatcher,
  fetch,
  ProxyAgent,
  type RequestInit,
} from 'undici';
import {
  getPort,
  isExempt,
  normalizeHost,
  parseHttpUrl,
  resolvePublic,
  type Trust,
} from './outbound.ts';
import { findProxyUrl } from './outbound-proxy.ts';

export type Fetch = (url: string | URL, init?: globalThis.RequestInit) => Promise<Response>;

const redirectStatuses = new Set([301, 302, 303, 307, 308]);

// Calls come seconds apart, and a new TLS handshake costs more than all of our own work.
const keepAliveTimeout = 30_000;
// Over HTTP/2, every call in flight would share one connection, and break with it.
const allowH2 = false;

// Two pools, so that an untrusted record never inherits a connection that a trusted one opened.
const trustedPool = new Agent({ keepAliveTimeout, allowH2 });
const guardedPool = new Agent({ keepAliveTimeout, allowH2, connect: guardedConnector() });

const proxyPools = new Map<string, Record<'exempt' | 'guarded', Dispatcher>>();

/** The shared pool for `url`, direct or proxied. It applies the guard, and follows no redirect. */
export function outboundDispatcher(url: URL, { trusted }: Pick<Trust, 'trusted'>): Dispatcher {
  const proxyUrl = findProxyUrl(url);
  if (!proxyUrl) return trusted ? trustedPool : guardedPool;
  const pools = proxyPools.getOrInsertComputed(proxyUrl, (uri) => ({
    exempt: new ProxyAgent({ uri, keepAliveTimeout, allowH2 }),
    // A forwarded request names its target in the Host header, which the proxy would resolve again.
    guarded: new ProxyAgent({ uri, keepAliveTimeout, allowH2, proxyTunnel: true }).compose(
      pinPublicAddress,
    ),
  }));
  return isExempt(url.hostname, { trusted, port: getPort(url) }) ? pools.exempt : pools.guarded;
}

/** Gives the proxy the checked IP address, so that its own DNS answer cannot bypass the guard. */
function pinPublicAddress(dispatch: Dispatcher['dispatch']): Dispatcher['dispatch'] {
  return (options, handler) => {
    const url = new URL(String(options.origin));
    const host = normalizeHost(url.hostname);
    const headers = { ...(options.headers as Record<string, string>), host: url.host };
    resolvePublic(host)
      .then(([address]) => {
        url.hostname = isIP(address) === 6 ? `[${address}]` : address;
        // undici takes the TLS server name from the Host header.
        dispatch({ ...options, origin: url.origin, headers }, handler);
      })
      .catch((error: Error) => handler.onResponseError?.(null as never, error));
    return true;
  };
}

/** A `fetch` that rejects with `address_refused` for a refused address or any redirect. */
export function guardedFetch(trust: Pick<Trust, 'trusted'>): Fetch {
  return async (address, init) => {
    const url = parseHttpUrl(String(address));
    const dispatcher = outboundDispatcher(url, trust);
    // Node's types for `fetch` describe its own copy of undici, which differs only in name.
    const options = { ...(init as RequestInit), dispatcher, redirect: 'manual' as const };
    const response = await fetch(url, options).catch(throwRefusalItself);
    if (!isRedirect(response.status)) return response as unknown as Response;
    await response.body?.cancel();
    throw redirectRefused(url);
  };
}

export function isRedirect(status: number): boolean {
  return redirectStatuses.has(status);
}

export function redirectRefused(url: URL): TallybusError {
  return new TallybusError(
    'address_refused',
    `${url.host} answered with a redirect, which is never followed. Configure the final address.`,
  );
}

/** `fetch` wraps every failure to connect in a bare "fetch failed". */
function throwRefusalItself(error: Error): never {
  throw hasCode(error.cause, 'address_refused') ? error.cause : error;
}

function guardedConnector(): buildConnector.connector {
  const connectAnywhere = buildConnector({ allowH2 });
  const connectPublic = buildConnector({ allowH2, lookup: lookupPublic, autoSelectFamily: true });
  return (options, callback) => {
    const { hostname } = options;
    if (isExempt(hostname, { trusted: false, port: getPort(options) })) {
      return connectAnywhere(options, callback);
    }
    if (isIP(hostname) === 0) return connectPublic(options, callback);
    // Node calls no lookup for a literal address.
    resolvePublic(hostname)
      .then(() => connectPublic(options, callback))
      .catch((error: Error) => callback(error, null));
  };
}

/** The socket connects to the very addresses that were checked, so rebinding gains nothing. */
function lookupPublic(...[host, , callback]: Parameters<LookupFunction>): void {
  resolvePublic(host).then(
    (addresses) => {
      const found = addresses.map((address) => ({ address, family: isIP(address) }));
      callback(null, found);
    },
    (error: Error) => callback(error, []),
  );
}
