import { createFieldError, formatIssue, hasCode, TallybusError } from '@tallybus/contracts/errors';
import type { ReportDefinition } from '@tallybus/contracts/report-definition';
import type { SourceCheck } from '@tallybus/contracts/sql-admin';
import { bindReport } from '@tallybus/semantic-model/binder';
import { getToday } from '@tallybus/semantic-model/calendar';
import { compileReport } from '@tallybus/semantic-model/compiler/compile';
import { planRequest } from '@tallybus/semantic-model/planner';
import type { QueryExecutor } from '../queries/query-executor.ts';

/** Binds every field, then has the server itself check a query that uses them all. */
export async function checkDefinition(
  queries: QueryExecutor,
  { definition, ...check }: SourceCheck & { definition: ReportDefinition },
  signal: AbortSignal,
): Promise<void> {
  const view = await queries.openToCheck(check);
  const report = bindReport(definition, view);
  if (report.problems.length > 0) {
    const message = report.problems.map(formatIssue).join('\n');
    throw new TallybusError('report_invalid', message, { issues: report.problems });
  }
  const request = {
    metrics: [...report.metrics.keys()],
    dimensions: [...report.dimensions.keys()],
  };
  const today = getToday(report.zone);
  try {
    const plan = planRequest(report, request, today);
    const { sql, parameters } = compileReport(plan, view.dialect, today);
    await queries.check({ ...check, sql, parameters, signal });
  } catch (error) {
    if (!hasCode(error, 'report_invalid', 'sql_failed', 'sql_refused')) throw error;
    const prefix =
      error.code === 'report_invalid' ? '' : "The database refuses this report's query. ";
    const message = prefix + error.message;
    throw createFieldError('definition', 'custom', message, {}, 'report_invalid');
  }
}
