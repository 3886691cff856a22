import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { packagePath } from '@tallybus/runtime/package-path';
import { prepareTestServers, startTestServer, type TestServer } from './test-servers.ts';

/** Builds the bundle, which worker threads and the command run from, and starts one database. */
export default async function setUp(): Promise<() => Promise<void>> {
  const [database] = await Promise.all([
    startSharedDatabase(),
    promisify(execFile)(process.execPath, [packagePath('cli/build.mjs')]),
  ]);
  return async () => database?.remove();
}

async function startSharedDatabase(): Promise<TestServer | undefined> {
  await prepareTestServers();
  if (process.env.TALLYBUS_TEST_DATABASE_URL) return undefined;
  const database = await startTestServer('database');
  // Test processes start after this, and inherit it.
  process.env.TALLYBUS_TEST_DATABASE_URL = database.url;
  return database;
}
