import { TallybusError } from '@tallybus/contracts/errors';
import { urlOfDatabase } from '@tallybus/servers/database-url';
import { verifyBackupFile } from '@tallybus/store/backup/backup-file';
import { restoreBackup } from '@tallybus/store/backup/restore-backup';
import { reseal } from '@tallybus/store/reseal';
import { listUnreadableTables } from '@tallybus/store/secret-key-check';
import type { Store } from '@tallybus/store/store';
import { restoreDemo } from '../bootstrap/load-demo.ts';
import { withControlDatabase } from '../stack/control-database.ts';
import { showDiscardedSecrets } from './reseal.ts';

interface RestoreOptions {
  verifyOnly?: boolean;
  discardUnreadable?: boolean;
}

export async function restoreDatabase(path: string, options: RestoreOptions): Promise<void> {
  const summary = await verifyBackupFile(path);
  const contents = `${summary.rowCount} rows in ${summary.tables.size} tables`;
  if (options.verifyOnly) return console.log(`${path} is complete: ${contents}.`);

  const isEmbedded = !process.env.TALLYBUS_DATABASE_URL;
  await withControlDatabase('restore', (store, databaseUrl) =>
    restoreBackup(store, {
      path,
      summary,
      async finalize() {
        if (options.discardUnreadable) {
          showDiscardedSecrets((await reseal(store, options)).unreadable);
        }
        await requireReadableSecrets(store);
        if (isEmbedded) await restoreDemo(store, urlOfDatabase(databaseUrl, 'tallybus_demo'));
      },
    }),
  );
  console.log(`Restored and verified ${contents}.`);
  if (!isEmbedded) console.log('Empty Redis and JetStream before you start the services.');
}

async function requireReadableSecrets(store: Store): Promise<void> {
  const tableNames = await listUnreadableTables(store);
  if (tableNames.length === 0) return;
  throw new TallybusError(
    'conflict',
    `The secret key does not open the backup's secrets in ${tableNames.join(', ')}. Set TALLYBUS_SECRET_KEY to the original key, or copy the original secret-key file into the data directory. If the key is lost, add --discard-unreadable.`,
  );
}
