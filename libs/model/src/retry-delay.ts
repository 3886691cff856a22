import { ModelApiError, type ModelConnectionError } from './api-errors.ts';
import type { ErrorClassification } from './classify-error.ts';

const maxDelayMs = 60_000;
const transientPolicy = { maxAttempts: 3, firstDelayMs: 250 };
/** Rate limits are usually per minute, so the delays add up to about 31 seconds. */
const rateLimitPolicy = { maxAttempts: 6, firstDelayMs: 1000 };

/** The delay before the next attempt, or undefined if there is to be none. */
export function getRetryDelayMs(
  error: ModelApiError | ModelConnectionError,
  { transient, isRateLimit }: Omit<ErrorClassification, 'advice'>,
  failureCount: number,
): number | undefined {
  const retryAfterMs = error instanceof ModelApiError ? error.retryAfterMs : undefined;
  const { maxAttempts, firstDelayMs } =
    isRateLimit && retryAfterMs === undefined ? rateLimitPolicy : transientPolicy;
  if (!transient || failureCount >= maxAttempts) return undefined;
  const delayMs =
    retryAfterMs ?? firstDelayMs * 2 ** (failureCount - 1) * (0.75 + Math.random() / 2);
  return delayMs <= maxDelayMs ? delayMs : undefined;
}

/** The wait in milliseconds that a response asks for, in seconds, as a date, or OpenAI's way. */
export function readRetryAfter(
  headers: Record<string, string | string[] | undefined>,
): number | undefined {
  const after = String(headers['retry-after']);
  const readings = [
    Number(headers['retry-after-ms']),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  const wait = readings.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
