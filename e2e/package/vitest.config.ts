import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['e2e/package/*.check.ts'], testTimeout: 180_000, hookTimeout: 900_000 },
});
