import { TallybusError } from '@tallybus/contracts/errors';
import type { Server } from '../driver.ts';

/** Policies are applied through common table expressions, which older servers lack. */
export function identifyServer(version: string): Pick<Server, 'dialect' | 'label'> {
  const isMariaDb = /mariadb/i.test(version);
  const [major = 0, minor = 0] = version.split('.').map(Number);
  const label = `${isMariaDb ? 'MariaDB' : 'MySQL'} ${major}.${minor}`;
  if (isMariaDb ? major * 100 + minor < 1003 : major < 8) {
    throw new TallybusError(
      'source_unavailable',
      `The data source runs ${label}. Tallybus needs MySQL 8.0 or MariaDB 10.3 or later, ` +
        'because it enforces access with WITH clauses.',
    );
  }
  return { dialect: isMariaDb ? 'mariadb' : 'mysql', label };
}
