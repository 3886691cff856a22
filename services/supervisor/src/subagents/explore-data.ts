import { executeSql } from '@tallybus/contracts/sql';
import { getDataAccess } from '../prompt-context/source.ts';
import { asData } from '../results/as-data.ts';
import { preview } from '../results/preview.ts';
import { showTable } from '../results/run-results.ts';
import type { Step, StepOutcome } from '../run/step.ts';

/** Runs `sql` for the planner alone: its table is intermediate, and an empty result is no failure. */
export async function exploreData(step: Step, sql: string): Promise<StepOutcome> {
  const { run } = step;
  const result = await run.results.obtain(step, () =>
    run.request(executeSql, { access: getDataAccess(run), sql, runId: run.job.runId }),
  );
  showTable(step, result, true);
  return {
    status: 'completed',
    report: () => `The user does not see this.\n${asData('result', preview(result))}`,
  };
}
