import { ReadableStream } from 'node:stream/web';
import { TallybusError } from '@tallybus/contracts/errors';
import {
  type Fetch,
  isRedirect,
  outboundDispatcher,
  redirectRefused,
} from '@tallybus/runtime/outbound-http';
import { createModelError, ModelApiError, ModelConnectionError } from './api-errors.ts';
import { parseJson } from './parse-json.ts';
import { readRetryAfter } from './retry-delay.ts';

export interface FetchOptions {
  trusted: boolean;
  /** They replace the SDK's headers of the same name. */
  headers: Record<string, string>;
  idleTimeoutMs: number;
  signal: AbortSignal;
}

const maxReplyMegabytes = 64;

/**
 * The `fetch` that the SDKs are given: it applies the address guard, and rejects for any status
 * but 2xx. It is not built on the standard `fetch`, which blocks ports such as 6000 and 10080.
 */
export function createModelFetch({ trusted, headers, idleTimeoutMs, signal }: FetchOptions): Fetch {
  return async (address, init = {}) => {
    const url = new URL(address);
    const response = await outboundDispatcher(url, { trusted })
      .request({
        origin: url.origin,
        path: url.pathname + url.search,
        method: init.method ?? 'GET',
        headers: { ...Object.fromEntries(new Headers(init.headers)), ...headers },
        body: typeof init.body === 'string' ? replaceLoneSurrogates(init.body) : undefined,
        headersTimeout: idleTimeoutMs,
        bodyTimeout: idleTimeoutMs,
        signal,
      })
      .catch(throwConnectionError);
    const { statusCode, body } = response;
    if (isRedirect(statusCode)) {
      void body.dump().catch(() => undefined);
      throw redirectRefused(url);
    }
    const result = new Response(ReadableStream.from(limitBody(body)) as globalThis.ReadableStream);
    if (statusCode < 300) return result;
    throw new ModelApiError(
      statusCode,
      parseJson(await result.text()),
      readRetryAfter(response.headers),
    );
  };
}

async function* limitBody(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let byteCount = 0;
  try {
    for await (const chunk of body) {
      byteCount += chunk.length;
      if (byteCount > maxReplyMegabytes * 2 ** 20) {
        throw createModelError(`The model's reply passed ${maxReplyMegabytes} MB and was dropped.`);
      }
      yield chunk;
    }
  } catch (error) {
    throwConnectionError(error as Error);
  }
}

function throwConnectionError(error: NodeJS.ErrnoException): never {
  if (error instanceof TallybusError) throw error;
  const proxyStatus = /^Proxy (?:response|Authentication Required) \((\d+)\)/.exec(
    error.message,
  )?.[1];
  throw new ModelConnectionError(
    proxyStatus ? `PROXY_${proxyStatus}` : String(error.code ?? error.name),
  );
}

/** Providers reject a lone surrogate, which any truncation can leave. JSON escapes only those. */
function replaceLoneSurrogates(json: string): string {
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (match) => (match.length > 2 ? '\ufffd' : match));
}
