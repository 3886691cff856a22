import { listWarnings } from '@tallybus/answer/result-predicates';
import { chartSpecSchema } from '@tallybus/contracts/chart';
import type { ReportData } from '@tallybus/contracts/report-data';
import { z } from 'zod';
import { asData } from '../results/as-data.ts';
import { glimpse } from '../results/preview.ts';
import {
  adoptSuppliedData,
  type SuppliedData,
  suppliedDataSchema,
} from '../results/supplied-data.ts';
import { type Step, stepFailure } from '../run/step.ts';
import { chartGuide, drawChart, drawChartOfGiven } from '../tools/draw-chart.ts';
import { defineSubagent, delegation } from './subagent.ts';
import { runToolLoop } from './tool-loop.ts';

const description = `Charts the latest result (even from this turn), the one named by resultId, or \
data copied from the user or a tool. Cannot query. ${chartGuide}`;

const role = `You are ChartGenerationAgent. Chart data that is already at hand, through drawChart. \
You cannot query. Write titles in the user's language.`;

export const chartGenerationAgent = defineSubagent({
  name: 'ChartGenerationAgent',
  arguments: z.object({
    chart: chartSpecSchema.optional(),
    resultId: z.string().optional(),
    data: suppliedDataSchema.optional(),
    ...delegation,
  }),
  finalByDefault: true,
  describe: async () => description,
  perform: (step, { task, chart, resultId, data }) =>
    runToolLoop(step, {
      role,
      task,
      draft: chart ? [{ name: 'drawChart', arguments: { chart, resultId, data } }] : [],
      context: () => describeAtHand(step, resultId),
      tools: [
        drawChartOfGiven.with(async (args) => {
          const result = await findRows(step, {
            resultId: args.resultId ?? resultId,
            data: args.data,
          });
          const withTable = args.data !== undefined || hasUnshownWarning(step, result);
          return drawChart(step, { spec: args.chart, result, withTable });
        }),
      ],
    }),
});

/** Warnings are shown with a result's table, and an exploratory result has none in the answer. */
function hasUnshownWarning({ run }: Step, result: ReportData): boolean {
  const tables = run.journal.events.flatMap((event) =>
    event.type === 'table' && event.result.id === result.id ? event : [],
  );
  return listWarnings(result).length > 0 && tables.every(({ intermediate }) => intermediate);
}

function findRows(
  step: Step,
  { resultId, data }: { resultId?: string; data?: SuppliedData },
): Promise<ReportData> {
  if (data) return adoptSuppliedData(step, data);
  return resultId ? step.run.results.byId(resultId) : step.run.results.latest();
}

async function describeAtHand(step: Step, resultId: string | undefined): Promise<string> {
  const outputs = step.run.toolOutputs.map((output) => asData('tool output', output));
  const result = await findRows(step, { resultId }).then(
    (found) => asData('result', glimpse(found)),
    (error: unknown) => stepFailure(step.run, error).message,
  );
  return [...outputs, result].join('\n');
}
