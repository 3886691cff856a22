import { urlOfDatabase } from '@tallybus/servers/database-url';
import { bootstrap } from '../bootstrap/bootstrap.ts';
import { withControlDatabase } from '../stack/control-database.ts';
import { showFirstPassword } from '../terminal/messages.ts';

export function migrate({ demo }: { demo?: boolean }): Promise<void> {
  const { env } = process;
  // The embedded database gets the demo at its first start anyway.
  const url = demo ? env.TALLYBUS_DATABASE_URL : undefined;
  const demoDatabaseUrl = url && urlOfDatabase(url, 'tallybus_demo');
  return withControlDatabase('migrate', async (store) => {
    await bootstrap(store, { env, demoDatabaseUrl, showPassword: showFirstPassword });
    console.log('The control database is up to date.');
  });
}
