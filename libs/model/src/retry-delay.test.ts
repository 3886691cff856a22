import { expect, test } from 'vitest';
import { ModelApiError } from './api-errors.ts';
import { classifyError } from './classify-error.ts';
import { getRetryDelayMs } from './retry-delay.ts';

test.each([429, 529])('HTTP %i without Retry-After backs off for tens of seconds', (status) => {
  const error = new ModelApiError(status, undefined);
  const delays = [1, 2, 3, 4, 5, 6].map((failureCount) =>
    getRetryDelayMs(error, classifyError(error, 'chat'), failureCount),
  );
  expect(delays.pop()).toBeUndefined();
  const totalMs = delays.reduce((sum, delayMs) => sum + delayMs);
  expect(totalMs).toBeGreaterThan(23_000);
  expect(totalMs).toBeLessThan(39_000);
});
