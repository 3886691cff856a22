import { defaultTenantId as tenantId } from '@tallybus/contracts/identity';
import { type Database, serverErrorCode } from '@tallybus/store/database';
import { agents } from '@tallybus/store/tables/agents';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { and, eq, like, ne, sql } from 'drizzle-orm';
import { sourceKind, updateRecord, type Writer } from './records.ts';

/** In the demo's database. It is made last, so the demo is loaded once, whatever becomes of it. */
export const receiptTable = 'loaded_agents';

export interface DemoAddress {
  database: string;
  /** Without credentials. */
  url: string;
  username: string;
}

export function demoAddress(databaseUrl: string): DemoAddress {
  const { host, pathname, search } = new URL(databaseUrl);
  const database = pathname.slice(1);
  return { database, url: `mysql://${host}${pathname}${search}`, username: `${database}_reader` };
}

/** Those of the demo's agents that still exist, or undefined if it has never been loaded. */
export async function findDemoAgents(
  db: Database,
  { database }: DemoAddress,
): Promise<string[] | undefined> {
  const receipt = sql`${sql.identifier(database)}.${sql.identifier(receiptTable)}`;
  try {
    const found = await db
      .select({ id: agents.id })
      .from(agents)
      .where(sql`${agents.id} IN (SELECT id FROM ${receipt})`)
      .orderBy(agents.id);
    return found.map(({ id }) => id);
  } catch (error) {
    if (/^ER_(NO_SUCH_TABLE|BAD_DB_ERROR)$/.test(serverErrorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** The embedded server's port can change between starts. Nothing else of a source is touched. */
export async function followDemoServer(writer: Writer, demo: DemoAddress): Promise<void> {
  const { url, username } = demo;
  const outdated = await writer.db
    .select()
    .from(dataSources)
    .where(
      and(
        eq(dataSources.tenantId, tenantId),
        eq(dataSources.username, username),
        eq(dataSources.trusted, true),
        like(dataSources.url, url.replace(/:\d+\//, ':%/')),
        ne(dataSources.url, url),
      ),
    );
  for (const source of outdated) await updateRecord(writer, sourceKind, source, { url });
}
