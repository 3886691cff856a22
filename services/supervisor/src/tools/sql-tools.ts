import { searchTables } from '@tallybus/answer/search-tables';
import type { ReportData } from '@tallybus/contracts/report-data';
import { describeTable, executeSql, listTables } from '@tallybus/contracts/sql';
import { sqlToolInputs } from '@tallybus/contracts/sql-tools';
import { z } from 'zod';
import { getDataAccess, loadSource } from '../prompt-context/source.ts';
import { listLiteralAnnotations } from '../prompt-context/value-matches.ts';
import { asData } from '../results/as-data.ts';
import { preview } from '../results/preview.ts';
import { showTable } from '../results/run-results.ts';
import type { Step } from '../run/step.ts';
import { rejectNewFindings } from './repair-findings.ts';
import { defineTool, type Tool, type ToolResult } from './tool.ts';

const queryAllTables = defineTool(
  'queryAllTables',
  'Lists the tables that you may query.',
  z.object(sqlToolInputs.queryAllTables),
);

const queryTableSchema = defineTool(
  'queryTableSchema',
  "Gives a table's columns, keys and comments.",
  z.object(sqlToolInputs.queryTableSchema),
);

const executeSqlTool = defineTool(
  'executeSql',
  'Runs one SELECT. Its result is the answer, unless you set explore.',
  z.object({
    ...sqlToolInputs.executeSql,
    explore: z.boolean().optional().describe('true to look at the data first'),
  }),
);

/** The three SQL tools. `onAnswer` gets each result that was not merely exploratory. */
export function sqlTools(step: Step, onAnswer: (result: ReportData) => ToolResult): Tool[] {
  const { run } = step;
  const access = getDataAccess(run);
  return [
    queryAllTables.with(({ search }) =>
      step.once(async () => {
        const { tables } = await run.request(listTables, { access });
        return asData('tables', searchTables(tables, search));
      }),
    ),
    queryTableSchema.with(({ tableName: table }) =>
      step.once(async () => {
        const { definition, stamps } = await run.request(describeTable, {
          access,
          table,
          withValues: true,
        });
        run.journal.stamp(stamps);
        return asData('table', { definition });
      }),
    ),
    executeSqlTool.with(async ({ sql, explore }) => {
      const literalAnnotations = await listLiteralAnnotations(run);
      const source = await run.load(loadSource);
      const annotationSnapshots = 'failure' in source ? undefined : source.stamps;
      const result = await run.results.obtain(step, () =>
        run.request(executeSql, {
          access,
          sql,
          literalAnnotations,
          annotationSnapshots,
          runId: run.job.runId,
        }),
      );
      if (!explore) {
        rejectNewFindings(step, result);
        return onAnswer(result);
      }
      showTable(step, result, true);
      return asData('result', preview(result));
    }),
  ];
}
