import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{libs,services,cli,e2e,scripts}/**/*.test.ts'],
    // Most tests wait on a server, so one more worker than cores keeps the cores busy.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    // Private servers inherit it, and a data source takes its server's time zone.
    env: { TZ: 'UTC' },
    globalSetup: 'libs/testing/src/global-set-up.ts',
    // Tests start real servers, often on a busy machine. A limit is there only to end a hang.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
