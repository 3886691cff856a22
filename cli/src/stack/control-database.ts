import { TallybusError } from '@tallybus/contracts/errors';
import type { Environment } from '@tallybus/runtime/settings';
import { Store } from '@tallybus/store/store';
import { showWaiting } from '../terminal/messages.ts';
import { DataDirectory } from './data-directory.ts';
import { startEmbeddedServers } from './embedded-servers.ts';

/** A store that has answered once, so that a wrong URL fails here with its reason. */
export async function openStore(env: Environment): Promise<Store> {
  const store = new Store(env);
  try {
    await store.pool.query('SELECT 1');
    return store;
  } catch (cause) {
    await store.close().catch(() => {});
    const { host } = new URL(env.TALLYBUS_DATABASE_URL ?? '');
    const { message, code } = cause as NodeJS.ErrnoException;
    const advice =
      code === 'PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED'
        ? 'End TALLYBUS_DATABASE_URL with ?ssl={} for TLS, or with ?allowPublicKeyRetrieval=true.'
        : 'Check TALLYBUS_DATABASE_URL.';
    throw new TallybusError(
      'service_unavailable',
      `Cannot use the control database at ${host} (${message || code}). ${advice}`,
      { cause },
    );
  }
}

/** Lends the configured database, that of the running stack, or the embedded one started for it. */
export async function withControlDatabase(
  command: string,
  work: (store: Store, databaseUrl: string) => Promise<void>,
): Promise<void> {
  const { env } = process;
  const workOn = async (settings: Environment): Promise<void> => {
    const storeEnv = { ...env, ...settings };
    const store = await openStore(storeEnv);
    await work(store, storeEnv.TALLYBUS_DATABASE_URL ?? '').finally(() => store.close());
  };
  if (env.TALLYBUS_DATABASE_URL) return workOn({});

  const folder = new DataDirectory(env);
  const card = await folder.enter(command, showWaiting);
  if (card) return workOn(card.settings).finally(() => folder.leave());

  const servers = await startEmbeddedServers(folder, env, ['database']);
  await workOn(servers.settings).finally(servers.stop);
  folder.release();
}
