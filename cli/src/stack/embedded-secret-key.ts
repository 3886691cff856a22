import { randomBytes } from 'node:crypto';
import { TallybusError } from '@tallybus/contracts/errors';
import type { Environment } from '@tallybus/runtime/settings';
import { writePrivateFile } from '@tallybus/servers/private-files';
import { listUnreadableTables } from '@tallybus/store/secret-key-check';
import { Store } from '@tallybus/store/store';

/** Generates the key at `path`, unless the database holds secrets that need the missing one. */
export async function createSecretKey(path: string, env: Environment): Promise<string> {
  const secretKey = randomBytes(24).toString('hex');
  const store = new Store({ ...env, TALLYBUS_SECRET_KEY: secretKey });
  const tableNames = await listUnreadableTables(store).finally(() => store.close());
  if (tableNames.length > 0) {
    throw new TallybusError(
      'service_unavailable',
      `The secret key ${path} is missing, and ${tableNames.join(', ')} hold secrets sealed with it. Restore that file, or set TALLYBUS_SECRET_KEY to the key. If it is lost, write 32 or more random characters to the file and run: tallybus reseal --discard-unreadable`,
    );
  }
  writePrivateFile(path, secretKey);
  return secretKey;
}
