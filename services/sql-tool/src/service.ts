import type { Bus } from '@tallybus/bus/bus';
import { executeSql } from '@tallybus/contracts/sql';
import { checkSql } from '@tallybus/contracts/sql-admin';
import type { Logger } from '@tallybus/runtime/logger';
import { combineServices, type Service } from '@tallybus/runtime/service';
import { countSetting, type Environment, readSettings } from '@tallybus/runtime/settings';
import { AuditLog } from '@tallybus/store/audit';
import type { Store } from '@tallybus/store/store';
import { z } from 'zod';
import { AuthorizedSchemas } from './access/authorized-schemas.ts';
import { serveAccessValues } from './access/values/serve-access-values.ts';
import { serveAdmin } from './admin/serve-admin.ts';
import { startReferenceBackfill } from './catalog/reference-writer.ts';
import { DataSourceRegistry } from './drivers/data-source-registry.ts';
import { serveExports } from './exports/serve-exports.ts';
import { createLiteralAnnotator } from './profiling/value-index/annotate-literals.ts';
import { startProfileWarmUp } from './profiling/warm-up.ts';
import { serveCatalog } from './prompt/serve-catalog.ts';
import { QueryAudit } from './queries/query-audit.ts';
import { QueryExecutor } from './queries/query-executor.ts';
import { serveReports } from './reports/serve-reports.ts';

// For `tallybus doctor`, which connects to data sources as this service does.
export { Connector, type ConnectorContext } from './drivers/connector.ts';
export { inspect } from './drivers/inspect.ts';
export { createSelect } from './drivers/read-rows.ts';
export { checkTimezone } from './drivers/timezone-check.ts';

const settingsSchema = z.object({
  TALLYBUS_SQL_POOL_SIZE: countSetting(10),
  TALLYBUS_SQL_WAIT_SECONDS: countSetting(10),
  TALLYBUS_SCHEMA_TOKENS: countSetting(5000),
});

interface SqlToolOptions {
  bus: Bus;
  store: Store;
  logger: Logger;
  env: Environment;
}

export async function startSqlTool({ bus, store, logger, env }: SqlToolOptions): Promise<Service> {
  const settings = readSettings(settingsSchema, env);
  const sources = new DataSourceRegistry(
    { secrets: store.secrets, env },
    {
      size: settings.TALLYBUS_SQL_POOL_SIZE,
      waitMs: settings.TALLYBUS_SQL_WAIT_SECONDS * 1000,
    },
  );
  const views = new AuthorizedSchemas(store, sources);
  const auditLog = new AuditLog(store, logger);
  const audit = new QueryAudit(auditLog);
  const queries = new QueryExecutor(store, views, audit);

  const responders = [
    ...serveAdmin(bus, store, sources),
    serveAccessValues(bus, store, views),
    serveExports({ bus, store, views, audit }),
    ...serveCatalog(bus, views, settings.TALLYBUS_SCHEMA_TOKENS),
    startProfileWarmUp({ bus, store, logger }, sources),
    ...serveReports(bus, { store, queries }),
    bus.serve(executeSql, ({ literalAnnotations, ...request }, { signal }) =>
      queries.run({ ...request, signal, amend: createLiteralAnnotator(literalAnnotations) }),
    ),
    bus.serve(checkSql, async (request, { signal }) => {
      await queries.check({ ...request, signal });
      return {};
    }),
  ];
  const backfill = await startReferenceBackfill(store, sources, logger);
  await bus.flush();
  return combineServices(...responders, backfill, sources, auditLog);
}
