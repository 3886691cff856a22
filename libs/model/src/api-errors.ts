import { TallybusError } from '@tallybus/contracts/errors';
import { z } from 'zod';

/** The statuses of the error codes that Anthropic and OpenAI send inside a stream. */
const statusByCode = new Map([
  ['rate_limit_error', 429],
  ['rate_limit_exceeded', 429],
  ['overloaded_error', 529],
  ['invalid_request_error', 400],
  ['invalid_prompt', 400],
]);

/** The endpoint rejected the request, by an HTTP status or by an error inside a reply. */
export class ModelApiError extends Error {
  readonly status: number;
  readonly body: unknown;
  /** The provider's own words; empty if the body was no JSON error. */
  readonly detail: string;
  readonly providerCode: string;
  readonly retryAfterMs: number | undefined;

  constructor(status: number, body: unknown, retryAfterMs?: number) {
    super(`HTTP ${status}`);
    const { message, code } = readProviderError(body);
    // An error inside a successful reply often names the status that it stands for.
    const codeStatus = /^[45]\d\d$/.test(code) ? Number(code) : statusByCode.get(code);
    this.status = status === 200 ? (codeStatus ?? status) : status;
    this.body = body;
    this.detail = message;
    this.providerCode = code;
    this.retryAfterMs = retryAfterMs;
  }

  /** Whether the request was rejected in words that name a field, given as a pattern. */
  rejectsField(field: string): boolean {
    if (this.status !== 400 && this.status !== 422) return false;
    // An endpoint that speaks of "thinking mode" is not complaining of the field `thinking`.
    return new RegExp(`\\b${field}\\b(?! mode)`).test(JSON.stringify(this.body ?? ''));
  }
}

/** The response came from Ollama's OpenAI-compatible API, which may have truncated the prompt. */
export class OllamaDetectedError extends ModelApiError {
  constructor() {
    super(200, undefined);
  }
}

/** The connection failed, or ended before the reply did. */
export class ModelConnectionError extends Error {
  readonly code: string;

  constructor(code: string) {
    super(code);
    this.code = code;
  }
}

export function createModelError(message: string): TallybusError {
  return new TallybusError('model_failed', message);
}

/** For a successful response of the wrong shape, which may be an error in disguise. */
export function createFormatError(body?: unknown): ModelApiError | TallybusError {
  const error = new ModelApiError(200, body);
  if (error.detail) return error;
  return createModelError(
    "The model's address did not answer in the expected format. Check the protocol, and the URL: it usually ends in /v1.",
  );
}

const label = z.union([z.string(), z.number()]).nullish().catch(undefined);
const errorFields = z.object({
  message: label,
  msg: label,
  detail: label,
  code: label,
  type: label,
});
const errorBody = z.union([
  z.object({ error: errorFields }).transform(({ error }) => error),
  z.object({ error: z.string() }).transform(({ error }) => errorFields.parse({ message: error })),
  errorFields,
]);

function readProviderError(body: unknown): { message: string; code: string } {
  // Gemini wraps its error in an array.
  const error = errorBody.safeParse(Array.isArray(body) ? body[0] : body).data;
  return {
    message: String(error?.message ?? error?.msg ?? error?.detail ?? ''),
    code: String(error?.code ?? error?.type ?? ''),
  };
}
