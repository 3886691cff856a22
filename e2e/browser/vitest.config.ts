import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: join(import.meta.dirname, '../..'),
    include: ['e2e/browser/**/*.browser.ts'],
    globalSetup: 'libs/testing/src/global-set-up.ts',
    // The files run in turn in one process, and so share one stack and one browser.
    maxWorkers: 1,
    isolate: false,
    // Connections are checked against the process's own settings, not the stack's.
    env: { TALLYBUS_ALLOWED_HOSTS: '127.0.0.1' },
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 20_000 } },
  },
});
