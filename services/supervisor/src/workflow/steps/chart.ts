import { chartSpecSchema } from '@tallybus/contracts/chart';
import { validate } from '@tallybus/contracts/validate';
import type { StepOf } from '@tallybus/contracts/workflow/definition';
import { showReport } from '../../reports/show-report.ts';
import type { Step } from '../../run/step.ts';
import { drawChart } from '../../tools/draw-chart.ts';
import type { Done, Flow } from '../flow.ts';
import { unusable } from '../value.ts';

export function chartStep(step: Step, { of, chart }: StepOf<'chart'>, flow: Flow): Promise<Done> {
  const { result, request } = flow.ended.get(of) ?? {};
  if (!result) throw unusable(`"${of}" gave no rows.`);
  const written = flow.json(chart ?? {}, ({ text }) => text);
  if (!request) {
    return drawChart(step, { spec: validate(chartSpecSchema, written), result, withTable: false });
  }
  const asked = { ...validate(chartSpecSchema.partial(), written), ...request.chart };
  return showReport(step, { ...request, chart: asked }, result.id);
}
