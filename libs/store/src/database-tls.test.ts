import { expect, test } from 'vitest';
import { Store } from './store.ts';

function getSsl(options: string) {
  const url = `mysql://user@127.0.0.1/name${options}`;
  const { pool } = new Store({ TALLYBUS_DATABASE_URL: url, TALLYBUS_SECRET_KEY: 'k'.repeat(32) });
  return pool.pool.config.connectionConfig.ssl;
}

test("TLS checks the server's name unless the URL says otherwise", () => {
  expect(getSsl('')).toBe(false);
  expect(getSsl('?ssl={}')).toEqual({ rejectUnauthorized: true, verifyIdentity: true });
  expect(getSsl('?ssl=true')).toEqual({ rejectUnauthorized: true, verifyIdentity: true });
  expect(getSsl('?ssl={"verifyIdentity":false}').verifyIdentity).toBe(false);
  expect(() => getSsl('?ssl=required')).toThrow(/must be JSON/);
});
