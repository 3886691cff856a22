import { type UserAttributes, userAttributesSchema } from '@tallybus/contracts/data-access';
import type { SsoSettings } from './settings.ts';

export type Claims = { iss: string; sub: string } & Record<string, unknown>;

/** A claim by its whole name, which may be a URL, or else by a path such as `realm_access.roles`. */
function getClaim(claims: Claims, name: string): unknown {
  return claims[name] ?? name.split('.').reduce<unknown>((at, key) => Object(at)[key], claims);
}

/** Only mapped values count, so a group that happens to be called `admin` gives nothing. */
export function mapRoles(claims: Claims, settings: SsoSettings): string[] {
  const mapping = settings.TALLYBUS_OIDC_ROLES;
  if (mapping.length === 0) return ['user'];
  const values = [getClaim(claims, settings.TALLYBUS_OIDC_ROLES_CLAIM)].flat();
  const matches = mapping.filter(({ from }) => from === '*' || values.includes(from));
  return [...new Set(matches.map(({ to }) => to))];
}

/** A claim that is missing or no attribute's value is left out, so its row filter gives no rows. */
export function mapAttributes(claims: Claims, settings: SsoSettings): UserAttributes {
  const attributes = settings.TALLYBUS_OIDC_ATTRIBUTES.map(
    ({ from, to }) => userAttributesSchema.safeParse({ [to]: getClaim(claims, from) }).data,
  );
  return Object.assign({}, ...attributes);
}

export function getStringClaim(claims: Claims, name: string, maxLength: number): string | null {
  const value = claims[name];
  return (typeof value === 'string' && [...value.trim()].slice(0, maxLength).join('')) || null;
}
