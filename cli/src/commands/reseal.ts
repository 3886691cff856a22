import { TallybusError } from '@tallybus/contracts/errors';
import { requireMigrated } from '@tallybus/store/migrate';
import { reseal } from '@tallybus/store/reseal';
import { withControlDatabase } from '../stack/control-database.ts';

/** Succeeds only when nothing needs the fallback key any more. */
export function resealSecrets(options: { discardUnreadable?: boolean }): Promise<void> {
  return withControlDatabase('reseal', async (store) => {
    await requireMigrated(store);
    const { resealed, unreadable, olderRuns } = await reseal(store, options);
    console.log(`Secrets sealed again with TALLYBUS_SECRET_KEY: ${resealed}.`);
    if (options.discardUnreadable) showDiscardedSecrets(unreadable);
    else if (unreadable.length > 0) {
      const message = `No key opens the secret of ${unreadable.join(', ')}. Put the key that sealed it in TALLYBUS_FALLBACK_SECRET_KEY, or, if that key is lost, add --discard-unreadable.`;
      throw new TallybusError('conflict', message);
    }
    if (olderRuns > 0) {
      const message = `Unfinished runs that still need TALLYBUS_FALLBACK_SECRET_KEY: ${olderRuns}. Run this again when they have ended.`;
      throw new TallybusError('conflict', message);
    }
    console.log('Nothing needs TALLYBUS_FALLBACK_SECRET_KEY any more.');
  });
}

export function showDiscardedSecrets(records: string[]): void {
  for (const record of records) console.log(`Discarded the secret of ${record}. Enter it again.`);
}
