import { requireDependencies } from '@tallybus/runtime/readiness';
import type { App, Gateway } from '../gateway.ts';
import { ok } from './envelope.ts';
import { getReadinessDependencies } from './readiness.ts';

export function registerHealthRoutes(app: App, gateway: Gateway): void {
  const config = { public: true };
  app.get('/healthz', { config, schema: { summary: 'Whether the gateway is running' } }, () =>
    ok(null),
  );

  const schema = {
    summary:
      'Whether NATS, MySQL and Redis answer, data can be stored, and the secret key is right',
  };
  app.get('/readyz', { config, schema }, async () => {
    await requireDependencies(getReadinessDependencies(gateway));
    return ok(null);
  });
}
