import { TallybusError } from '@tallybus/contracts/errors';
import type { FastifyRequest } from 'fastify';
import type { App, Gateway } from '../gateway.ts';
import { authenticate, type Caller } from './caller.ts';
import { closeRevokedStreams } from './close-revoked-streams.ts';
import { requireEmbedRoute } from './embed-scope.ts';
import { authenticateAccessToken, isAccessToken } from './oauth/grants.ts';
import { declarePermission, hasPermission } from './permissions.ts';

declare module 'fastify' {
  interface FastifyRequest {
    /** Set on every route that is not public. */
    caller: Caller;
  }
  interface FastifyContextConfig {
    public?: boolean;
    /** The route also accepts OAuth access tokens. */
    acceptsOauth?: boolean;
    /** Such as `agent:agent:list`. Without one, any user who is logged in may call the route. */
    permission?: string;
  }
}

function getBearerToken(request: FastifyRequest): string {
  return request.headers.authorization?.replace(/^Bearer +/i, '') ?? '';
}

export function requirePermission(caller: Caller, permission: string): void {
  if (hasPermission(caller, permission)) return;
  throw new TallybusError('forbidden', `You lack the permission ${permission}.`);
}

/** A route needs a login unless it says that it is public. */
export function requireLogin(app: App, gateway: Gateway): void {
  const watchStream = closeRevokedStreams(app, gateway);
  app.decorateRequest('caller');
  app.addHook('onRoute', ({ config }) => {
    if (config?.permission) declarePermission(config.permission);
  });
  app.addHook('onRequest', async (request, reply) => {
    const { config } = request.routeOptions;
    if (request.is404 || config.public) return;
    const token = getBearerToken(request);
    if (config.acceptsOauth && isAccessToken(token)) {
      const { caller, revalidate } = await authenticateAccessToken(gateway, token);
      request.caller = caller;
      return watchStream(reply, revalidate);
    }
    request.caller = await authenticate(gateway, token);
    watchStream(reply, () => authenticate(gateway, token));
    if (request.caller.credential?.kind === 'embed') {
      return requireEmbedRoute(request.method, request.routeOptions.url);
    }
    if (config.permission) requirePermission(request.caller, config.permission);
  });
}
