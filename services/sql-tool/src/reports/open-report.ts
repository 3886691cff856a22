import type { DataAccess } from '@tallybus/contracts/data-access';
import { hasCode, TallybusError } from '@tallybus/contracts/errors';
import type { ReportData } from '@tallybus/contracts/report-data';
import type { ReportScope } from '@tallybus/contracts/reports';
import { bindReport } from '@tallybus/semantic-model/binder';
import type { BoundReport } from '@tallybus/semantic-model/bound-report';
import { getToday } from '@tallybus/semantic-model/calendar';
import type { CompiledQuery } from '@tallybus/semantic-model/compiler/statement';
import type { Store } from '@tallybus/store/store';
import { agents } from '@tallybus/store/tables/agents';
import { type Report, reports } from '@tallybus/store/tables/reports';
import type { DateTime } from 'luxon';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';
import type { VisibleTable } from '../access/visible-tables.ts';
import type { QueryExecutor } from '../queries/query-executor.ts';

/** A report as one user may use it, for the length of one request. */
export interface OpenReport {
  id: string;
  name: string;
  /** The same object for all users with the same access, so it serves as a key of caches. */
  report: BoundReport;
  view: AuthorizedSchema;
  access: DataAccess;
  today: DateTime;
  /** Runs a query whose rows are not the answer. */
  lookUp(query: CompiledQuery): Promise<ReportData>;
}

export interface ReportServices {
  store: Store;
  queries: QueryExecutor;
}

const bindings = new WeakMap<AuthorizedSchema, Map<string, BoundReport>>();

/** Those of the scope's reports that the user can use now. If none, throws the first one's reason. */
export async function openReports(
  services: ReportServices,
  scope: ReportScope,
  signal: AbortSignal,
): Promise<[OpenReport, ...OpenReport[]]> {
  const configuration = await services.store.configuration(scope.tenantId);
  const agent = scope.agentId ? await configuration.record(agents, scope.agentId) : undefined;
  const ids = scope.reportIds.filter((id) => !scope.agentId || agent?.reportIds.includes(id));
  const records = await Promise.all(ids.map((id) => configuration.record(reports, id)));
  const outcomes = await Promise.allSettled(
    records.flatMap((record) => (record ? open(services, scope, record, signal) : [])),
  );
  const failures = outcomes.flatMap((one) => (one.status === 'rejected' ? [one.reason] : []));
  const outage = failures.find((error) => !hasCode(error, 'report_invalid', 'no_allowed_tables'));
  const [first, ...others] = outcomes.flatMap((one) =>
    one.status === 'fulfilled' ? [one.value] : [],
  );
  if (first && !outage) return [first, ...others];
  throw outage ?? failures[0] ?? new TallybusError('not_found', 'There is no such report.');
}

async function open(
  { queries }: ReportServices,
  { tenantId, userId, agentId }: ReportScope,
  { id, name, dataSourceId, definition }: Report,
  signal: AbortSignal,
): Promise<OpenReport> {
  const access = { tenantId, userId, agentId, dataSourceId };
  const view = await queries.open(access);
  const bound = bindings.getOrInsert(view, new Map());
  const report = bound.getOrInsertComputed(id, () => bindReport(definition, view));
  return {
    id,
    name,
    report,
    view,
    access,
    today: getToday(report.zone),
    lookUp: async ({ sql, parameters }) =>
      (await queries.read({ access, sql, parameters, signal })).result,
  };
}

export function listReportTables({ report, view }: OpenReport): VisibleTable[] {
  const names = new Set([report.table, ...report.joins.map(({ table }) => table)]);
  return [...names].map((name) => view.require(name));
}
