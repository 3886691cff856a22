import type { IncomingMessage } from 'node:http';
import type { FastifyInstance, HTTPMethods } from 'fastify';

/**
 * Fastify's `rewriteUrl` for a proxy that forwards the path of `publicUrl` instead of removing it.
 * Undefined if `publicUrl` has no path.
 */
export function createPrefixRemover(
  publicUrl: string | undefined,
): ((this: FastifyInstance, request: IncomingMessage) => string) | undefined {
  const prefix = publicUrl && new URL(publicUrl).pathname;
  if (!prefix || prefix === '/') return undefined;
  return function removePrefix({ method, url = '/' }) {
    const remainder = url.slice(prefix.length);
    if (!url.startsWith(prefix) || !/^([/?]|$)/.test(remainder)) return url;
    // With a prefix such as /chat, a proxy may already have removed it from /chat/chat/send.
    if (this.findRoute({ method: method as HTTPMethods, url })) return url;
    return remainder.startsWith('/') ? remainder : `/${remainder}`;
  };
}

/** The gateway's root, relative to the URL that the browser requested. */
export function getRelativeRoot({
  url,
  originalUrl,
}: {
  url: string;
  originalUrl: string;
}): string {
  const [path = '', originalPath = ''] = [url, originalUrl].map((it) => it.split('?', 1)[0]);
  // The prefix without its trailing slash, as in /bi, is itself the last segment.
  if (path === '/' && !originalPath.endsWith('/')) {
    return `./${originalPath.split('/').at(-1)}/`;
  }
  return '../'.repeat(path.split('/').length - 2) || './';
}
