import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import staticFiles from '@fastify/static';
import { TallybusError } from '@tallybus/contracts/errors';
import { packagePath } from '@tallybus/runtime/package-path';
import type { App } from '../gateway.ts';
import { getRelativeRoot } from './path-prefix.ts';

const root = packagePath('services/web/dist');

/** Listed, so that a mistyped API path gets the API's 404 and never a page. */
const pagePaths = [
  '/',
  '/new',
  '/c/:id',
  '/dashboard',
  '/profile',
  '/oauth/authorize',
  '/oauth/callback',
  '/admin',
  '/admin/*',
];

export function registerWebAppRoutes(app: App): void {
  const options = { config: { public: true } };
  app.register(staticFiles, { root, serve: false, preCompressed: true });

  // A file's name holds the hash of its content.
  app.get<{ Params: { file: string } }>('/assets/:file', options, ({ params }, reply) =>
    reply.sendFile(params.file, join(root, 'assets'), { maxAge: '1y', immutable: true }),
  );

  // Any origin may load the chat element, so that it can say when the API refuses that origin.
  app.get<{ Params: { file: string } }>('/embed/:file', options, ({ params }, reply) =>
    reply.header('access-control-allow-origin', '*').sendFile(params.file, join(root, 'embed')),
  );

  for (const path of pagePaths) {
    app.get(path, options, async (request, reply) => {
      const html = await readFile(join(root, 'index.html'), 'utf8').catch((cause: unknown) => {
        const message = 'The web app is not built. `npm start` builds it.';
        throw new TallybusError('not_found', message, { cause });
      });
      return reply
        .type('text/html; charset=utf-8')
        .header('cache-control', 'public, max-age=0')
        .send(html.replaceAll('"./assets/', `"${getRelativeRoot(request)}assets/`));
    });
  }
}
