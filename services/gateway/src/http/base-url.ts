import { TallybusError } from '@tallybus/contracts/errors';
import type { Environment } from '@tallybus/runtime/settings';
import type { FastifyRequest } from 'fastify';
import { readNetworkSettings } from './network-settings.ts';

/** The base URL is `TALLYBUS_PUBLIC_URL`, or else the request's origin. It has no trailing slash. */
export function createBaseUrlResolver(env: Environment): (request: FastifyRequest) => string {
  const { publicUrl } = readNetworkSettings(env);
  return ({ protocol, host }) => {
    const baseUrl = publicUrl ?? URL.parse(`${protocol}://${host}`)?.origin;
    if (baseUrl) return baseUrl;
    throw new TallybusError('invalid_request', 'The Host header is invalid.');
  };
}
