import { z } from 'zod';
import { canQuery } from '../prompt-context/source.ts';
import { resultOutcome, showTable } from '../results/run-results.ts';
import { sqlTools } from '../tools/sql-tools.ts';
import { exploreData } from './explore-data.ts';
import { defineSubagent, delegation } from './subagent.ts';
import { runToolLoop } from './tool-loop.ts';

const description = `Runs one SELECT and shows its table. final: true if that is the answer \
(default false). explore: only you see it.`;

const role = `You are SqlAgent. Answer the task with one SELECT through executeSql. Aggregate in \
SQL, alias every computed column, and filter periods with half-open ranges. If a query has failed, \
correct it without changing what it means.`;

export const sqlAgent = defineSubagent({
  name: 'SqlAgent',
  arguments: z.object({
    sql: z.string().optional(),
    explore: z.boolean().optional(),
    ...delegation,
  }),
  finalByDefault: false,
  describe: async (run) => ((await canQuery(run)) ? description : undefined),
  perform: (step, { task, sql, explore }) =>
    explore && sql
      ? exploreData(step, sql)
      : runToolLoop(step, {
          role,
          task,
          draft: sql ? [{ name: 'executeSql', arguments: { sql } }] : [],
          tools: sqlTools(step, (result) => {
            showTable(step, result);
            return resultOutcome(result);
          }),
        }),
});
