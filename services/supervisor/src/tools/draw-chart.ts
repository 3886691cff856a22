import { findRestriction } from '@tallybus/answer/chart-rules';
import { bindChart, type ChartSpec, chartSpecSchema } from '@tallybus/contracts/chart';
import type { ReportData } from '@tallybus/contracts/report-data';
import { z } from 'zod';
import { resultOutcome, showTable } from '../results/run-results.ts';
import { suppliedDataSchema } from '../results/supplied-data.ts';
import type { Step, StepOutcome } from '../run/step.ts';
import { defineTool } from './tool.ts';

export const chartGuide = `A chart names result columns. x: categories or time, each value once. \
y: numeric columns. series: a column that splits one y. y2: columns in another unit. top: keep the \
largest N, group the rest; for shares, use it instead of LIMIT. scatter: numeric x; label names points. heatmap: x by series. \
Give a title (metric, period) and any known unit.`;

const restrictionReports = {
  nonadditive: 'It shows plain values: shares and stacks need y to be a finite SUM or COUNT.',
  partial: 'It shows plain values: shares need every group. Use top instead of LIMIT or HAVING.',
};

export const drawChartOfQuery = defineTool(
  'drawChart',
  `Charts the latest result, and ends your task. ${chartGuide}`,
  z.object({ chart: chartSpecSchema }),
);

export const drawChartOfGiven = defineTool(
  'drawChart',
  `Charts a result, or data that the user or a tool gave, and ends your task. ${chartGuide}`,
  z.object({
    chart: chartSpecSchema,
    resultId: z.string().optional(),
    data: suppliedDataSchema.optional(),
  }),
);

/**
 * Binds the spec to the result's own rows and shows the chart, after the table if `withTable`.
 * Nothing is shown unless binding works, so a repair leaves no wrong table in the answer.
 */
export async function drawChart(
  step: Step,
  { spec, result, withTable }: { spec: ChartSpec; result: ReportData; withTable: boolean },
): Promise<StepOutcome> {
  const outcome = resultOutcome(result);
  // Binding is pure, so it is not logged: a takeover binds again.
  const bound =
    outcome.status === 'completed'
      ? await step.run.request(bindChart, { spec, result })
      : undefined;
  if (withTable) showTable(step, result);
  if (!bound) return outcome;
  step.emit({ type: 'chart', resultId: result.id, spec, option: bound.option });
  const restriction = findRestriction(spec, result);
  const note = restriction ? `${restrictionReports[restriction]} ` : '';
  return {
    status: 'completed',
    report: () => `The user sees the chart. ${note}${outcome.report()}`,
  };
}
