import { TallybusError } from '@tallybus/contracts/errors';
import { defaultTenantId } from '@tallybus/contracts/identity';
import { isLoopbackHost } from '@tallybus/runtime/outbound-ranges';
import { countSetting, type Environment, readSettings } from '@tallybus/runtime/settings';
import { z } from 'zod';
import { readNetworkSettings } from '../../http/network-settings.ts';

function isSafeIssuer({ protocol, hostname }: URL): boolean {
  return protocol === 'https:' || isLoopbackHost(hostname.replace(/^\[|\]$/g, ''));
}

/** `left=right,left=right`. LDAP names contain `,` and `=`, hence `;` and splitting at the last `=`. */
const pairs = z
  .string()
  .default('')
  .transform((text) => text.split(text.includes(';') ? ';' : ',').filter((pair) => pair.trim()))
  .pipe(z.array(z.string().regex(/\S.*=[^=]*[^=\s][^=]*$/, 'must be pairs such as left=right')))
  .transform((items) =>
    items.map((pair) => {
      const separatorIndex = pair.lastIndexOf('=');
      return {
        from: pair.slice(0, separatorIndex).trim(),
        to: pair.slice(separatorIndex + 1).trim(),
      };
    }),
  );

const settings = z.object({
  TALLYBUS_OIDC_ISSUER: z
    .url({ protocol: /^https?$/, abort: true })
    .transform((url) => new URL(url))
    .refine(isSafeIssuer, {
      error: 'must be an https address, unless it is on loopback',
    }),
  TALLYBUS_OIDC_CLIENT_ID: z.string(),
  TALLYBUS_OIDC_CLIENT_SECRET: z.string().optional(),
  TALLYBUS_OIDC_SCOPES: z.string().default('openid profile email'),
  TALLYBUS_OIDC_LABEL: z.string().optional(),
  TALLYBUS_OIDC_TENANT: z.string().default(defaultTenantId),
  TALLYBUS_OIDC_ROLES_CLAIM: z.string().default('groups'),
  TALLYBUS_OIDC_ROLES: pairs,
  TALLYBUS_OIDC_ATTRIBUTES: pairs,
  TALLYBUS_OIDC_LOGIN_SECONDS: countSetting(12 * 3600),
});

export type SsoSettings = z.output<typeof settings> & { publicUrl: string };

/** Undefined while single sign-on is off. */
export function readSsoSettings(env: Environment): SsoSettings | undefined {
  if (!env.TALLYBUS_OIDC_ISSUER) return undefined;
  const { publicUrl } = readNetworkSettings(env);
  if (publicUrl) return { ...readSettings(settings, env), publicUrl };
  const message = 'Single sign-on needs TALLYBUS_PUBLIC_URL, to tell the provider where to return.';
  throw new TallybusError('invalid_request', message);
}
