import { writeBackup } from '@tallybus/store/backup/write-backup';
import { withControlDatabase } from '../stack/control-database.ts';

export function backUpDatabase(path: string): Promise<void> {
  return withControlDatabase('backup', async (store) => {
    const { tables, rowCount } = await writeBackup(store, path);
    console.log(`Wrote and verified ${path}: ${rowCount} rows in ${tables.size} tables.`);
    console.log(
      'It does not contain the secret key, which a restore needs. Store that separately.',
    );
  });
}
