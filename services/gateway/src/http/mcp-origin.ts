import { isIP } from 'node:net';
import { TallybusError } from '@tallybus/contracts/errors';
import type { App } from '../gateway.ts';
import type { NetworkSettings } from './network-settings.ts';

/** MCP requires a server to validate `Origin`. Clients other than browsers do not send one. */
export function registerMcpOriginCheck(app: App, settings: NetworkSettings): void {
  app.addHook('onRequest', ({ headers: { origin, host }, routeOptions }, _reply, done) => {
    if (origin === undefined || routeOptions.url !== '/mcp') return done();
    if (isAllowedOrigin(origin, host, settings)) return done();
    const message = `Origin ${JSON.stringify(origin)} may not call /mcp. Add it to TALLYBUS_CORS_ORIGINS.`;
    done(new TallybusError('forbidden', message));
  });
}

function isAllowedOrigin(
  origin: string,
  host: string | undefined,
  { publicUrl, corsOrigins }: NetworkSettings,
): boolean {
  const url = URL.parse(origin);
  if (url?.origin !== origin) return false;
  if (corsOrigins.includes('*') || corsOrigins.includes(origin)) return true;
  if (publicUrl && new URL(publicUrl).origin === origin) return true;
  // Under DNS rebinding `Host` matches too, so it counts only for a name that DNS cannot change.
  const isFixedAddress = url.hostname === 'localhost' || isIP(url.hostname.replace(/^\[|\]$/g, ''));
  return Boolean(isFixedAddress) && url.host === host;
}
