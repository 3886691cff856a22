import { chartSpecSchema } from '@tallybus/contracts/chart';
import { TallybusError } from '@tallybus/contracts/errors';
import type { ReportData } from '@tallybus/contracts/report-data';
import { z } from 'zod';
import { canQuery } from '../prompt-context/source.ts';
import { asData } from '../results/as-data.ts';
import { glimpse } from '../results/preview.ts';
import { resultOutcome, showTable } from '../results/run-results.ts';
import { drawChart, drawChartOfQuery } from '../tools/draw-chart.ts';
import { sqlTools } from '../tools/sql-tools.ts';
import { defineSubagent, delegation } from './subagent.ts';
import { type DraftCall, runToolLoop } from './tool-loop.ts';

const description = `Queries and charts in one step: the usual way to a new chart. final defaults to \
true; set false when the user also wants a reason, a comparison or a verdict.`;

const role = `You are EchartsAgent. Get the rows with one SELECT through executeSql, then call \
drawChart. Aggregate in SQL so that each x occurs once, and filter periods with half-open ranges. \
If a call has failed, correct it without changing what it means. Write titles in the user's language.`;

export const echartsAgent = defineSubagent({
  name: 'EchartsAgent',
  arguments: z.object({
    sql: z.string().optional(),
    chart: chartSpecSchema.optional(),
    ...delegation,
  }),
  finalByDefault: true,
  describe: async (run) => ((await canQuery(run)) ? description : undefined),

  async perform(step, { task, sql, chart }) {
    /** Its table waits for its chart, since a repair may yet replace it. */
    let unshown: ReportData | undefined;

    const queryTools = sqlTools(step, (result) => {
      if (unshown) showTable(step, unshown, true);
      unshown = result;
      const outcome = resultOutcome(result);
      return outcome.status === 'completed' ? asData('result', glimpse(result)) : outcome;
    });
    const chartTool = drawChartOfQuery.with(async ({ chart: spec }) => {
      if (!unshown)
        throw new TallybusError('chart_invalid', 'Call executeSql first, without explore.');
      const outcome = await drawChart(step, { spec, result: unshown, withTable: true });
      unshown = undefined;
      return outcome;
    });

    const draft: DraftCall[] = sql ? [{ name: 'executeSql', arguments: { sql } }] : [];
    if (sql && chart) draft.push({ name: 'drawChart', arguments: { chart } });
    const outcome = await runToolLoop(step, {
      role,
      task,
      draft,
      tools: [...queryTools, chartTool],
      context: async () => chart && `Suggested chart: ${JSON.stringify(chart)}`,
    });
    if (unshown) showTable(step, unshown);
    return outcome;
  },
});
