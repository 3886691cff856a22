import { TallybusError } from '@tallybus/contracts/errors';
import type { App, Gateway } from '../../gateway.ts';
import { ok } from '../../http/envelope.ts';
import { readSsoSettings } from './settings.ts';
import { SignOn } from './sign-on.ts';

function createPublicRouteOptions(summary: string): {
  config: { public: true };
  schema: { summary: string };
} {
  return { config: { public: true }, schema: { summary } };
}

export function registerSsoRoutes(app: App, gateway: Gateway): void {
  const settings = readSsoSettings(gateway.env);
  const configured = settings && new SignOn(gateway, settings);

  function getSignOn(): SignOn {
    if (configured) return configured;
    throw new TallybusError('not_found', 'Single sign-on is off. Set TALLYBUS_OIDC_ISSUER.');
  }

  app.get(
    '/auth/sso',
    createPublicRouteOptions('Whether single sign-on is on, and where it starts'),
    () =>
      ok({
        enabled: settings !== undefined,
        label: settings?.TALLYBUS_OIDC_LABEL ?? null,
        // Absolute, because the cookie must be set on the host to which the provider returns.
        url: settings ? `${settings.publicUrl}/auth/sso/start` : null,
      }),
  );
  app.get(
    '/auth/sso/start',
    createPublicRouteOptions('Send the browser to the identity provider'),
    async (request, reply) => reply.redirect(await getSignOn().start(request, reply)),
  );
  app.get(
    '/auth/sso/callback',
    createPublicRouteOptions('Where the identity provider returns to'),
    async (request, reply) => reply.redirect(await getSignOn().finish(request, reply)),
  );
  app.post(
    '/auth/sso/token',
    createPublicRouteOptions('Collect the token of a finished sign-on'),
    async (request) => ok(await getSignOn().issueToken(request)),
  );
}
