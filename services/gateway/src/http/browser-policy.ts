import type { App } from '../gateway.ts';
import { registerMcpOriginCheck } from './mcp-origin.ts';
import type { NetworkSettings } from './network-settings.ts';

const contentSecurityPolicy = [
  "default-src 'self'",
  // Component libraries and ECharts tooltips need inline styles. Inline scripts stay blocked.
  "style-src 'self' 'unsafe-inline'",
  // A remote image in a model's answer could exfiltrate data through its URL.
  "img-src 'self' data: blob:",
  "font-src 'self' data:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

const securityHeaders = {
  'content-security-policy': contentSecurityPolicy,
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'referrer-policy': 'no-referrer',
  'cross-origin-opener-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** Sets security headers and CORS. A route may override any of these headers. */
export async function setBrowserPolicy(app: App, settings: NetworkSettings): Promise<void> {
  const { publicUrl, corsOrigins } = settings;
  const headers = publicUrl?.startsWith('https:')
    ? { ...securityHeaders, 'strict-transport-security': 'max-age=31536000' }
    : securityHeaders;
  app.addHook('onRequest', (_request, reply, done) => {
    reply.headers(headers);
    done();
  });

  registerMcpOriginCheck(app, settings);

  if (corsOrigins.length === 0) return;
  // No CORS credentials: tokens use a header, and sign-on cookies are same-origin only.
  await app.register(import('@fastify/cors'), {
    origin: corsOrigins.includes('*') ? '*' : corsOrigins,
    methods: ['GET', 'POST', 'PUT', 'DELETE'],
    exposedHeaders: [
      'content-disposition',
      'retry-after',
      'tallybus-run-id',
      'mcp-session-id',
      'www-authenticate',
      'x-should-retry',
    ],
    maxAge: 3600,
  });
}
