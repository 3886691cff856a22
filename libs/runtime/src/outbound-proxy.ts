import { TallybusError } from '@tallybus/contracts/errors';
import ipaddr from 'ipaddr.js';
import { getPort, normalizeHost } from './outbound.ts';
import { isLoopbackHost } from './outbound-ranges.ts';
import type { Environment } from './settings.ts';

/** The proxy that the environment selects for `url`. Loopback is never proxied. */
export function findProxyUrl(url: URL, env: Environment = process.env): string | undefined {
  const variable = `${url.protocol.slice(0, -1)}_proxy`;
  const proxy = env[variable] || env[variable.toUpperCase()];
  const host = normalizeHost(url.hostname).replace(/\.$/, '');
  if (!proxy || isLoopbackHost(host)) return undefined;
  const exclusions = (env.no_proxy || env.NO_PROXY || '').toLowerCase().split(/[\s,]+/);
  if (exclusions.some((entry) => matchesExclusion(entry, host, getPort(url)))) return undefined;
  const proxyUrl = URL.parse(proxy.includes('://') ? proxy : `http://${proxy}`);
  if (proxyUrl && /^(https?|socks5?):$/.test(proxyUrl.protocol)) return proxyUrl.href;
  // The value is not quoted, because it can contain a password.
  const message = `${variable.toUpperCase()} must be an http://, https:// or socks5:// URL.`;
  throw new TallybusError('address_refused', message);
}

/** An entry is `*`, a CIDR range, or a host with its subdomains and an optional port. */
function matchesExclusion(entry: string, host: string, port: number): boolean {
  if (entry === '*') return true;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    const address = ipaddr.isValid(host) ? ipaddr.parse(host) : undefined;
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const [, name = entry, entryPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  const domain = normalizeHost(name).replace(/^\*?\./, '');
  const matchesHost = domain !== '' && (host === domain || host.endsWith(`.${domain}`));
  return matchesHost && (!entryPort || Number(entryPort) === port);
}
