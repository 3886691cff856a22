import { TallybusError } from '@tallybus/contracts/errors';
import type { SslOptions } from 'mysql2/promise';

/** The URL's `ssl` option. Left to itself, mysql2 takes a trusted certificate for any other host. */
export function getTls(databaseUrl: string): SslOptions | undefined {
  const option = new URL(databaseUrl).searchParams.get('ssl');
  if (option === null || option === 'false') return undefined;
  try {
    return { verifyIdentity: true, ...JSON.parse(option) };
  } catch {
    const message = 'Bad setting. The ssl option of TALLYBUS_DATABASE_URL must be JSON: ?ssl={}';
    throw new TallybusError('invalid_request', message);
  }
}
