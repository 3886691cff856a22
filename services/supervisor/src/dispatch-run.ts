import { citeSources } from './knowledge/cite-sources.ts';
import { plainChat } from './plain-chat.ts';
import { runPlanner } from './planner/planner.ts';
import { answerFromReports } from './reports/question-reader.ts';
import type { Run } from './run/run.ts';
import { runWorkflow } from './workflow/run-workflow.ts';

/** Chooses how a run is answered. The answer itself is the events that it emits. */
export async function dispatchRun(run: Run): Promise<void> {
  if (run.job.workflow) return runWorkflow(run, run.job.workflow);
  if (await answerFromReports(run)) return;
  await (run.job.agent ? runPlanner(run) : plainChat(run));
  await citeSources(run);
}
