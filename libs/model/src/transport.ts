import { setTimeout as sleep } from 'node:timers/promises';
import { TallybusError } from '@tallybus/contracts/errors';
import type { ModelEndpoint } from '@tallybus/contracts/model';
import type { Fetch } from '@tallybus/runtime/outbound-http';
import { countSetting, readSettings } from '@tallybus/runtime/settings';
import { z } from 'zod';
import { createModelError, ModelApiError, ModelConnectionError } from './api-errors.ts';
import { classifyError, type ErrorClassification } from './classify-error.ts';
import { parseContextSizes } from './context-sizes.ts';
import { ContextOverflowError } from './errors.ts';
import { resolveKey } from './key.ts';
import { createModelFetch } from './model-fetch.ts';
import type { Route } from './model-span.ts';
import { getRetryDelayMs } from './retry-delay.ts';

/** What every call to a model is given. */
export interface ModelCall {
  endpoint: ModelEndpoint;
  openSecret(sealed: string): string;
  signal: AbortSignal;
}

export interface Connection {
  baseUrl: URL;
  /** Empty if the endpoint has none. */
  apiKey: string;
  fetch: Fetch;
}

export interface BodyReader<Result> {
  /** Returns true once the reply is complete, so that nothing waits for the connection. */
  read(text: string): boolean;
  finish(): Result;
}

export interface ModelRequest<Result> {
  /** Called for each attempt, as is `createReader`. */
  send(connection: Connection): Promise<Response>;
  createReader(): BodyReader<Result>;
  /** Returns true if it changed the request so that `error` no longer applies. */
  adapt?(error: ModelApiError): boolean;
  onRetry?(): void;
  /** The context window that the request set, for an overflow error that states none. */
  getContextTokens?(): number | undefined;
}

const maxDetailLength = 300;
const settings = z.object({ TALLYBUS_MODEL_IDLE_SECONDS: countSetting(120) });
let idleSeconds: number | undefined;

/** Sends a request, retries transient errors, and converts the final error for the user. */
export async function sendRequest<Result>(
  call: ModelCall,
  route: Route,
  request: ModelRequest<Result>,
): Promise<Result> {
  const { endpoint, signal } = call;
  const { connection, secrets } = createConnection(call, route);
  for (let failureCount = 0; ; ) {
    try {
      signal.throwIfAborted();
      const reader = request.createReader();
      return await readBody(await sendOnce(request, connection), reader, signal);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ModelApiError || error instanceof ModelConnectionError)) throw error;
      const isAdapted = error instanceof ModelApiError && request.adapt?.(error);
      const classification = classifyError(error, route.operation);
      const delayMs = isAdapted ? 0 : getRetryDelayMs(error, classification, ++failureCount);
      if (delayMs === undefined) {
        const subject = `The ${endpoint.name ? `model ${endpoint.name}` : 'endpoint'} at ${route.baseUrl.host}`;
        throw toUserError(error, classification, {
          subject,
          secrets,
          contextTokens: request.getContextTokens?.(),
        });
      }
      route.span.addEvent('retry', { reason: error.message });
      request.onRetry?.();
      await sleep(delayMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}

/** For the APIs that no SDK covers. Without `body` the method is GET. */
export function fetchJson(
  { apiKey, fetch }: Connection,
  url: URL,
  body?: object,
): Promise<Response> {
  return fetch(url, {
    method: body ? 'POST' : 'GET',
    headers: {
      'content-type': 'application/json',
      ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    },
    body: body && JSON.stringify(body),
  });
}

function createConnection(
  { endpoint, openSecret, signal }: ModelCall,
  { baseUrl, provider }: Route,
): { connection: Connection; secrets: string[] } {
  idleSeconds ??= readSettings(settings, process.env).TALLYBUS_MODEL_IDLE_SECONDS;
  const { sealedKey, sealedHeaders, trusted } = endpoint;
  const apiKey = sealedKey ? resolveKey(openSecret(sealedKey), trusted) : '';
  if (/[^ -~]/.test(apiKey)) {
    throw createModelError(
      `The model ${endpoint.name} has a key with characters that HTTP cannot carry. Enter the key again.`,
    );
  }
  const extraHeaders = Object.entries<string>(
    sealedHeaders ? JSON.parse(openSecret(sealedHeaders)) : {},
  );
  const headers = {
    'user-agent': 'tallybus',
    ...(provider.isAzure && apiKey && { 'api-key': apiKey }),
    ...Object.fromEntries(extraHeaders.map(([name, value]) => [name.toLowerCase(), value])),
  };
  const fetch = createModelFetch({ trusted, headers, idleTimeoutMs: idleSeconds * 1000, signal });
  // Redacting a short value, such as `1`, would corrupt the provider's message.
  const headerSecrets = extraHeaders
    .flatMap(([, value]) => value.split(' '))
    .filter(({ length }) => length >= 8);
  return {
    connection: { baseUrl, apiKey, fetch },
    secrets: [apiKey, ...headerSecrets].filter(Boolean),
  };
}

/** The SDKs wrap an error of `fetch`, and some wrappers drop the cause. */
async function sendOnce(request: ModelRequest<unknown>, connection: Connection): Promise<Response> {
  let fetchError: unknown;
  const fetch: Fetch = (url, init) =>
    connection.fetch(url, init).catch((error: unknown) => {
      fetchError = error;
      throw error;
    });
  try {
    return await request.send({ ...connection, fetch });
  } catch (error) {
    throw fetchError ?? error;
  }
}

async function readBody<Result>(
  { body }: Response,
  reader: BodyReader<Result>,
  signal: AbortSignal,
): Promise<Result> {
  const chunks = (body as ReadableStream<Uint8Array>).getReader();
  const decoder = new TextDecoder();
  try {
    for (;;) {
      const { done, value } = await chunks.read();
      const isComplete = done || reader.read(decoder.decode(value, { stream: true }));
      signal.throwIfAborted();
      if (isComplete) break;
    }
  } catch (error) {
    chunks.cancel().catch(() => undefined);
    throw error;
  }
  // Reading the end of the body returns the connection to the pool. Further data closes it.
  chunks
    .read()
    .then(() => chunks.cancel())
    .catch(() => undefined);
  return reader.finish();
}

function toUserError(
  error: ModelApiError | ModelConnectionError,
  { advice, code = 'model_failed', withholdDetail, isContextOverflow }: ErrorClassification,
  {
    subject,
    secrets,
    contextTokens,
  }: { subject: string; secrets: string[]; contextTokens?: number },
): TallybusError {
  if (error instanceof ModelConnectionError || withholdDetail) {
    return new TallybusError(code, `${subject} ${advice}`);
  }
  const detail = secrets.reduce((text, secret) => text.replaceAll(secret, '[key]'), error.detail);
  const message = `${subject} ${advice}${detail && ` It said: ${detail.slice(0, maxDetailLength)}`}`;
  if (isContextOverflow) {
    const sizes = parseContextSizes(JSON.stringify(error.body ?? ''));
    return new ContextOverflowError(message, {
      ...sizes,
      contextTokens: sizes.contextTokens ?? contextTokens,
    });
  }
  const retryAfterSeconds = error.retryAfterMs && Math.ceil(error.retryAfterMs / 1000);
  return new TallybusError(code, message, { retryAfterSeconds });
}
