import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { TallybusError } from '@tallybus/contracts/errors';
import { z } from 'zod';
import { isLoopbackHost, isPublicAddress } from './outbound-ranges.ts';
import { type Environment, listSetting, readSettings } from './settings.ts';

export interface Trust {
  /** The operator saved the record, so it may be at any address. */
  trusted: boolean;
  /** Holds the operator's list of hosts; by default the process's own. */
  env?: Environment;
}

export interface HostTrust extends Trust {
  /** Without it, an entry of the list that names a port does not apply. */
  port?: number;
}

const settings = z.object({
  TALLYBUS_ALLOWED_HOSTS: listSetting(),
  TALLYBUS_MODEL_URL: z.string().default(''),
});

/**
 * What a driver should connect to in place of `host`. Where a check applies this is the checked
 * IP address, so that a second DNS answer cannot change it. Call it for every new connection, and
 * keep `host` as the TLS server name. Throws `address_refused`, or the resolver's own error.
 */
export async function resolveAllowed(host: string, trust: HostTrust): Promise<string> {
  const name = normalizeHost(host);
  if (isExempt(name, trust)) return name;
  const [address] = await resolvePublic(name);
  return address;
}

/** Every address of a host, IPv4 first; refused if any of them is not public. */
export async function resolvePublic(host: string): Promise<[string, ...string[]]> {
  refuseKnownPrivate(host);
  const found = await lookup(host, { all: true });
  const [first, ...others] = found.sort((a, b) => a.family - b.family).map((one) => one.address);
  if (!first || ![first, ...others].every(isPublicAddress)) throw privateAddress(host);
  return [first, ...others];
}

/** For a host that is being saved. It asks no resolver: names are checked on every connection. */
export function checkHost(host: string, trust: HostTrust): void {
  const name = normalizeHost(host);
  if (!isExempt(name, trust)) refuseKnownPrivate(name);
}

/** For an HTTP address that is being saved: `checkHost`, and HTTPS wherever it is required. */
export function checkUrl(text: string, trust: Trust): URL {
  const url = parseHttpUrl(text);
  const hostTrust = { ...trust, port: getPort(url) };
  checkHost(url.hostname, hostTrust);
  if (url.protocol === 'https:' || allowsPlainHttp(url, hostTrust)) return url;
  throw new TallybusError(
    'address_refused',
    `${url.host} needs https://. The operator can allow plain HTTP by adding it to TALLYBUS_ALLOWED_HOSTS.`,
  );
}

export function parseHttpUrl(text: string): URL {
  const url = URL.parse(text);
  if (!url || (url.protocol !== 'http:' && url.protocol !== 'https:')) {
    throw new TallybusError('address_refused', 'The address must be an https:// or http:// URL.');
  }
  if (url.username || url.password) {
    throw new TallybusError(
      'address_refused',
      'The address must not hold a user name or password. Put the secret in its own field.',
    );
  }
  return url;
}

export function getPort({ port, protocol }: { port: string; protocol: string }): number {
  return Number(port) || (protocol === 'https:' ? 443 : 80);
}

export function isExempt(host: string, trust: HostTrust): boolean {
  return trust.trusted || isListed(normalizeHost(host), trust);
}

function isListed(host: string, { port, env = process.env }: HostTrust): boolean {
  const bracketed = isIP(host) === 6 ? `[${host}]` : host;
  const spellings = [host, bracketed, `${bracketed}:${port}`];
  const listed = readSettings(settings, env).TALLYBUS_ALLOWED_HOSTS;
  return listed.some((entry) => spellings.includes(entry.toLowerCase()));
}

function allowsPlainHttp(url: URL, trust: HostTrust): boolean {
  const host = normalizeHost(url.hostname);
  const operatorsModel = readSettings(settings, trust.env ?? process.env).TALLYBUS_MODEL_URL;
  return (
    isLoopbackHost(host) ||
    isListed(host, trust) ||
    URL.parse(operatorsModel)?.origin === url.origin
  );
}

function refuseKnownPrivate(host: string): void {
  // Drivers take an empty host to mean localhost, and a path to mean a Unix socket.
  const isLocal = host === '' || host.startsWith('/') || isLoopbackHost(host);
  if (isLocal || (isIP(host) !== 0 && !isPublicAddress(host))) throw privateAddress(host);
}

export function normalizeHost(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1').toLowerCase();
}

function privateAddress(host: string): TallybusError {
  return new TallybusError(
    'address_refused',
    `${host} is a private or reserved address. Ask the operator to save this record, or to add the host to TALLYBUS_ALLOWED_HOSTS.`,
  );
}
