import type { Environment } from '@tallybus/runtime/settings';
import {
  Connector,
  type ConnectorContext,
  checkTimezone,
  inspect,
} from '@tallybus/sql-tool/service';
import { requireMigrated } from '@tallybus/store/migrate';
import { type DataSource, dataSources } from '@tallybus/store/tables/data-sources';
import { isNotNull } from 'drizzle-orm';
import { openStore } from '../stack/control-database.ts';
import { describeFailure } from '../terminal/messages.ts';

/** A mismatch is a warning, because an administrator may have chosen the time zone. */
export async function checkTimezones(env: Environment): Promise<string | { warning: string }> {
  if (!env.TALLYBUS_DATABASE_URL) return 'not checked, because Tallybus is not running';
  const store = await openStore(env);
  try {
    await requireMigrated(store);
    const sources = await store.db
      .select()
      .from(dataSources)
      .where(isNotNull(dataSources.timezone));
    const context = { secrets: store.secrets, env };
    const results = await Promise.all(sources.map((source) => describeMismatch(source, context)));
    const warning = results.filter(Boolean).join(' ');
    return warning ? { warning } : "every saved data source is in its server's time zone";
  } finally {
    await store.close();
  }
}

async function describeMismatch(
  source: DataSource,
  context: ConnectorContext,
): Promise<string | undefined> {
  const subject = `Data source ${source.id} ("${source.name}")`;
  try {
    const connector = new Connector(source, context);
    const { timezone, serverTimezone, timezoneMismatch } = await inspect(connector, checkTimezone);
    if (!timezoneMismatch) return undefined;
    return `${subject} has timezone ${timezone}, but its server is in ${serverTimezone}. Clear its timezone unless that is intended.`;
  } catch (error) {
    return `${subject} was not checked. ${describeFailure(error)}`;
  }
}
