import { bindChart, chartOptionSchema, chartSpecSchema } from '@tallybus/contracts/chart';
import { reportDataSchema } from '@tallybus/contracts/report-data';
import { runReport } from '@tallybus/contracts/reports';
import { z } from 'zod';
import type { Gateway } from '../../gateway.ts';

export const reportResponseSchema = z.object({
  result: reportDataSchema,
  chart: z.object({ spec: chartSpecSchema, option: chartOptionSchema }).optional(),
  noData: z.string().optional(),
});

export async function executeReport(
  { bus, limits }: Gateway,
  request: z.input<typeof runReport.request>,
  signal?: AbortSignal,
): Promise<z.infer<typeof reportResponseSchema>> {
  const {
    result,
    chart: spec,
    noData,
  } = await limits.asRun(request.scope, () => bus.request(runReport, request, { signal }));
  const isChartable = spec && !noData && !result.truncated;
  const boundChart = isChartable && (await bus.request(bindChart, { spec, result }, { signal }));
  return { result, chart: boundChart ? { spec, option: boundChart.option } : undefined, noData };
}
