import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

export default defineConfig({
  test: {
    ...base.test,
    include: ['{libs/sql,services/sql-tool}/**/*.test.ts', 'e2e/upgrade/*.test.ts'],
    // `npm test` has run the PostgreSQL cases.
    testNamePattern: /^(?!.*postgres)/i,
    globalSetup: [base.test.globalSetup, 'e2e/mysql/require-mysql.ts'],
  },
});
