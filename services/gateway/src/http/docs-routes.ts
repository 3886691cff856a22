import type { RouteOptions } from 'fastify';
import type { App } from '../gateway.ts';
import { renderDocsPage } from './docs-page.ts';
import { type ApiDocument, describeApi } from './openapi.ts';

const pagePolicy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

/** Call it before any other route is added: it documents those that follow. */
export function registerDocsRoutes(app: App, publicUrl: string | undefined): void {
  const routes: RouteOptions[] = [];
  app.addHook('onRoute', (route) => {
    if (route.method !== 'HEAD') routes.push(route as RouteOptions);
  });
  let cachedDocument: Promise<ApiDocument> | undefined;
  function getDocument(): Promise<ApiDocument> {
    cachedDocument ??= describeApi(routes, publicUrl);
    return cachedDocument;
  }

  const config = { public: true };
  app.get(
    '/openapi.json',
    { config, schema: { summary: 'This API, as OpenAPI 3.1' } },
    getDocument,
  );
  app.get('/docs', { config, schema: { summary: 'This API, as a page' } }, async (_, reply) =>
    reply
      .type('text/html; charset=utf-8')
      .header('content-security-policy', pagePolicy)
      .send(renderDocsPage(await getDocument())),
  );
}
