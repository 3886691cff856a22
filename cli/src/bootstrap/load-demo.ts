import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { connectBus } from '@tallybus/bus/bus';
import type { Outcome } from '@tallybus/contracts/documents';
import { createLogger } from '@tallybus/runtime/logger';
import { packagePath } from '@tallybus/runtime/package-path';
import type { Environment } from '@tallybus/runtime/settings';
import { urlOfDatabase } from '@tallybus/servers/database-url';
import type { Store } from '@tallybus/store/store';
import { agents } from '@tallybus/store/tables/agents';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { and, eq } from 'drizzle-orm';
import type { Connection } from 'mysql2/promise';
import type { PlacedDocument } from '../files/parse-documents.ts';
import { readDocuments } from '../files/read-documents.ts';
import { sendDocuments } from '../files/send-documents.ts';
import { operatorClient } from '../stack/operator-client.ts';
import { loadService, type RunningService } from '../stack/services.ts';
import { withConnection } from '../stack/with-connection.ts';
import { demoAddress, receiptTable } from './demo.ts';

interface Installation {
  store: Store;
  env: Environment;
  operatorId: string;
}

/** Fills the demo's database and applies its files. Gives its agents' ids. */
export function loadDemo(
  installation: Installation,
  { databaseUrl, shop = true }: { databaseUrl: string; shop?: boolean },
): Promise<string[]> {
  const password = randomBytes(24).toString('hex');
  return createDemoDatabase({ databaseUrl, shop, password }, async (documents) => {
    const outcomes = await applyPrivately(installation, documents);
    return outcomes.flatMap(({ kind, id }) => (kind === 'agent' && id ? id : []));
  });
}

/** Recreates the demo's database for a restored control database, whose records stay as they are. */
export async function restoreDemo({ db, secrets }: Store, databaseUrl: string): Promise<void> {
  const { username } = demoAddress(databaseUrl);
  const rows = await db
    .select({ sealedPassword: dataSources.sealedPassword, agentId: agents.id })
    .from(dataSources)
    .leftJoin(agents, eq(agents.dataSourceId, dataSources.id))
    .where(and(eq(dataSources.username, username), eq(dataSources.trusted, true)));
  const sealedPassword = rows[0]?.sealedPassword;
  const password = sealedPassword ? secrets.open(sealedPassword) : randomBytes(24).toString('hex');
  const agentIds = rows.flatMap(({ agentId }) => agentId ?? []);
  await createDemoDatabase({ databaseUrl, shop: true, password }, async () => agentIds);
}

function createDemoDatabase(
  { databaseUrl, shop, password }: { databaseUrl: string; shop: boolean; password: string },
  getAgentIds: (documents: PlacedDocument[]) => Promise<string[]>,
): Promise<string[]> {
  const { database, url, username } = demoAddress(databaseUrl);
  const files = readdirSync(packagePath('deploy/demo'))
    .filter((name) => shop || !name.startsWith('shop'))
    .sort()
    .map((name) => packagePath('deploy/demo', name));
  const documents = readDocuments(
    files.filter((file) => file.endsWith('.yaml')),
    { DEMO_URL: url, DEMO_USERNAME: username, DEMO_PASSWORD: password },
  );

  return withConnection(urlOfDatabase(databaseUrl, ''), async (connection) => {
    await connection.query('CREATE DATABASE IF NOT EXISTS ??; USE ??', [database, database]);
    for (const file of files.filter((one) => one.endsWith('.sql'))) {
      await connection.query(readFileSync(file, 'utf8'));
    }
    const tables = documents.flatMap(({ document }) => (document.allowedTables as string[]) ?? []);
    await createReader(connection, { username, password }, tables);
    const agentIds = await getAgentIds(documents);
    const rows = agentIds.map(() => 'SELECT ? AS id').join(' UNION ');
    await connection.query(`CREATE TABLE ?? (id BIGINT) ${rows}`, [receiptTable, ...agentIds]);
    return agentIds;
  });
}

async function createReader(
  connection: Connection,
  { username, password }: { username: string; password: string },
  tables: string[],
): Promise<void> {
  const account = [username, username, password];
  await connection.query('DROP USER IF EXISTS ?; CREATE USER ? IDENTIFIED BY ?', account);
  for (const table of tables) await connection.query('GRANT SELECT ON ?? TO ?', [table, username]);
}

/** Through a gateway of its own, so that the real one never answers with half a demo. */
async function applyPrivately(
  { store, env: given, operatorId }: Installation,
  documents: PlacedDocument[],
): Promise<Outcome[]> {
  const env = { ...given, TALLYBUS_HOST: '127.0.0.1', TALLYBUS_PORT: '0' };
  const logger = createLogger({ TALLYBUS_LOG_LEVEL: 'error' });
  const bus = await connectBus({ env, logger, name: 'tallybus' });
  const started: RunningService[] = [];
  try {
    for (const name of ['sql-tool', 'gateway']) {
      started.unshift(await (await loadService(name))({ bus, store, logger, env }));
    }
    const client = await operatorClient({ url: started[0]?.url ?? '', settings: env, operatorId });
    return (await sendDocuments(client, documents)).outcomes;
  } finally {
    for (const service of started) await service.stop();
    await bus.close();
  }
}
