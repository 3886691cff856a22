import type { DataAccess } from '@tallybus/contracts/data-access';
import type { ReportData } from '@tallybus/contracts/report-data';
import { urlOfDatabase } from '@tallybus/servers/database-url';
import { AuthorizedSchemas } from '@tallybus/sql-tool/access/authorized-schemas';
import { DataSourceRegistry } from '@tallybus/sql-tool/drivers/data-source-registry';
import { QueryAudit } from '@tallybus/sql-tool/queries/query-audit';
import { QueryExecutor } from '@tallybus/sql-tool/queries/query-executor';
import { TestTool } from '@tallybus/sql-tool/test-tool';
import { AuditLog } from '@tallybus/store/audit';
import setUp from '@tallybus/testing/global-set-up';
import { createPrivateDatabase, type PrivateDatabase } from '@tallybus/testing/private-database';
import type { RowDataPacket } from 'mysql2';

export interface Rig {
  database: PrivateDatabase;
  executor: QueryExecutor;
  /** Creates a source that allows every table of the database `name`. */
  grantDatabase(name: string): Promise<DataAccess>;
  runQuery(
    access: DataAccess,
    sql: string,
    skipsChecks?: boolean,
  ): Promise<ReportData & { durationMs: number }>;
  stop(): Promise<void>;
}

/** sql-tool's query executor on private servers, with a switch for the checks. */
export async function startRig(): Promise<Rig> {
  const tearDown = await setUp();
  const [tool, database] = await Promise.all([TestTool.start(), createPrivateDatabase()]);
  const { store, logger } = tool.platform;
  const sources = new DataSourceRegistry(
    { secrets: store.secrets, env: {} },
    { size: 10, waitMs: 10_000 },
  );
  const auditLog = new AuditLog(store, logger);
  const executor = new QueryExecutor(
    store,
    new AuthorizedSchemas(store, sources),
    new QueryAudit(auditLog),
  );
  const login = await database.createReader();
  return {
    database,
    executor,
    async grantDatabase(name) {
      const { connection } = database;
      await connection.query('GRANT SELECT ON ??.* TO ?', [name, login.username]);
      const [rows] = await connection.query<RowDataPacket[]>('SHOW TABLES FROM ??', [name]);
      const allowedTables = rows.map((row) => String(Object.values(row)[0]));
      return tool.grant(
        { url: urlOfDatabase(database.url, name), ...login },
        { allowedTables, sampleValues: true, timeoutSeconds: 60 },
      );
    },
    async runQuery(access, sql, skipsChecks) {
      const startTime = performance.now();
      const { result } = await executor.run({ access, sql, skipsChecks });
      return { ...result, durationMs: performance.now() - startTime };
    },
    async stop() {
      await Promise.all([sources.stop(), auditLog.stop()]);
      await Promise.all([tool.stop(), database.drop()]);
      await tearDown();
    },
  };
}

export function formatShare(count: number, total: number): string {
  return `${count} of ${total} (${((100 * count) / total).toFixed(1)}%)`;
}
