import { detectLanguage } from '@tallybus/answer/detect-language';
import { accessSnapshotSchema } from '@tallybus/contracts/data-access';
import { hasCode, TallybusError } from '@tallybus/contracts/errors';
import { type ReportRequest, reportRequestSchema } from '@tallybus/contracts/report-request';
import { type ReportAnswer, type ReportScope, runReport } from '@tallybus/contracts/reports';
import { z } from 'zod';
import { loadHistory } from '../prompt-context/history.ts';
import { resultOutcome, showTable } from '../results/run-results.ts';
import type { Run } from '../run/run.ts';
import type { Step, StepOutcome } from '../run/step.ts';
import { drawChart } from '../tools/draw-chart.ts';

/** What a turn leaves in `Recollection.reportRequest`. */
const lastReportSchema = z.object({ request: reportRequestSchema, resultId: z.string() });
export type LastReport = z.infer<typeof lastReportSchema>;

export async function loadLastReport(run: Run): Promise<LastReport | undefined> {
  return lastReportSchema.safeParse((await run.load(loadHistory)).reportRequest).data;
}

export function getScope({ job: { identity, agent } }: Run): ReportScope {
  return { ...identity, agentId: agent?.id, reportIds: agent?.reportIds ?? [] };
}

/** An error may list stored values, and whatever quotes them depends on the access behind them. */
function recordErrorSnapshots(run: Run, error: unknown): never {
  if (!hasCode(error, 'report_invalid')) throw error;
  const stamps = error.issues?.flatMap(({ values }) => values.stamps ?? []) ?? [];
  run.journal.stamp(z.array(accessSnapshotSchema).parse(stamps));
  throw new TallybusError(error.code, error.message);
}

/** Shows a request's table and chart. With `resultId`, draws those rows in place of a query. */
export async function showReport(
  step: Step,
  request: ReportRequest,
  resultId?: string,
): Promise<StepOutcome & Pick<ReportAnswer, 'noData'>> {
  const { run } = step;
  const { runId, question } = run.job;
  let answer: ReportAnswer | undefined;
  const ask = async (storedId = resultId): Promise<ReportAnswer> => {
    const asked = { scope: getScope(run), request, language: detectLanguage(question), runId };
    answer ??= await run
      .request(runReport, { ...asked, resultId: storedId })
      .catch((error) => recordErrorSnapshots(run, error));
    return answer;
  };
  const result = await run.results.obtain(step, () => ask());
  // A worker that takes over has only the result's id, and asks for the rest without a new query.
  const { chart, noData, request: complete } = await ask(result.id);
  run.reportRequest = { request: complete, resultId: result.id } satisfies LastReport;
  if (!resultId || !chart) showTable(step, result);
  const outcome = chart
    ? await drawChart(step, { spec: chart, result, withTable: false })
    : resultOutcome(result);
  return noData ? { ...outcome, noData, report: () => `${outcome.report()}\n${noData}` } : outcome;
}
