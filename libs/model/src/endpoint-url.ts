import { parseHttpUrl } from '@tallybus/runtime/outbound';

const operationPath = /\/(chat\/completions|responses|messages|api\/chat|embeddings|reranks?)?\/?$/;

/** The endpoint's URL without an operation's path, which users often paste with it. */
export function parseBaseUrl(text: string): URL {
  const url = parseHttpUrl(text);
  url.pathname = url.pathname.replace(operationPath, '');
  url.hash = '';
  return url;
}

/** Replaces the suffix of the path that `suffix` matches, and keeps the query. */
export function replacePathSuffix(baseUrl: URL, suffix: RegExp, replacement: string): URL {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/$/, '').replace(suffix, replacement);
  return url;
}
