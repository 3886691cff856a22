import { vi } from 'vitest';

/** Calls `check` until it stops throwing. It ends before the test's timeout, with the last error. */
export function waitUntil<Result>(check: () => Result | Promise<Result>): Promise<Result> {
  return vi.waitFor(check, { timeout: 50_000, interval: 20 });
}
