import { type ReportRequest, reportRequestSchema } from '@tallybus/contracts/report-request';
import { validate } from '@tallybus/contracts/validate';
import type { StepOf } from '@tallybus/contracts/workflow/definition';
import { showReport } from '../../reports/show-report.ts';
import type { Step } from '../../run/step.ts';
import type { Done, Flow } from '../flow.ts';
import { tableOutputs, toValue } from '../value.ts';
import { hidingTables } from './hidden-tables.ts';

export async function reportStep(step: Step, saved: StepOf<'report'>, flow: Flow): Promise<Done> {
  const request = getRequest(saved, flow);
  // A chart that the question asked for is drawn by a chart step.
  const { noData = '', ...outcome } = await showReport(hidingTables(step, saved.hidden), {
    ...request,
    chart: undefined,
  });
  const result = await step.run.results.latest();
  const outputs = { ...tableOutputs(result), noData: () => toValue(noData) };
  return { ...outcome, request, result, outputs };
}

function getRequest(saved: StepOf<'report'>, flow: Flow): ReportRequest {
  const {
    from = '',
    report = '',
    metrics,
    dimensions,
    period,
    filters,
    order,
    top,
    compare,
  } = saved;
  const read = flow.ended.get(from)?.request;
  if (read) return read;
  const reportId = flow.reportId(report);
  const written = { reportId, metrics, dimensions, period, filters, order, top, compare };
  return validate(reportRequestSchema, flow.json(written));
}
