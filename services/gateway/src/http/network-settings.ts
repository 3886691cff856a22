import { type Environment, listSetting, readSettings } from '@tallybus/runtime/settings';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';

const webUrl = z.url({ protocol: /^https?$/ });
const namedRanges = ['loopback', 'linklocal', 'uniquelocal'];

const proxy = z
  .string()
  .refine(
    (text) => namedRanges.includes(text) || ipaddr.isValid(text) || ipaddr.isValidCIDR(text),
    {
      error: `must be an address, a range such as 10.0.0.0/8, or one of ${namedRanges.join(', ')}`,
    },
  );

const origin = z.union([z.literal('*'), webUrl.transform((url) => new URL(url).origin)], {
  error: 'must be an origin such as http://localhost:5173, or *',
});

const settings = z.object({
  TALLYBUS_PUBLIC_URL: webUrl.transform((url) => url.replace(/\/+$/, '')).optional(),
  TALLYBUS_TRUSTED_PROXIES: listSetting()
    .transform((items): unknown => items)
    .pipe(z.array(proxy)),
  TALLYBUS_CORS_ORIGINS: listSetting()
    .transform((items): unknown => items)
    .pipe(z.array(origin)),
});

export interface NetworkSettings {
  /** Where browsers reach the gateway, with no slash at the end. */
  publicUrl: string | undefined;
  trustedProxies: string[];
  corsOrigins: string[];
}

export function readNetworkSettings(env: Environment): NetworkSettings {
  const read = readSettings(settings, env);
  return {
    publicUrl: read.TALLYBUS_PUBLIC_URL,
    trustedProxies: read.TALLYBUS_TRUSTED_PROXIES,
    corsOrigins: read.TALLYBUS_CORS_ORIGINS,
  };
}
