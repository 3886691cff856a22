import { TallybusError } from '@tallybus/contracts/errors';
import type { WorkflowStep } from '@tallybus/contracts/workflow/definition';
import type { WorkflowSnapshot } from '@tallybus/contracts/workflow/runner';
import { getNextStepId } from '@tallybus/workflow/graph';
import { citePassages } from '../knowledge/cite-sources.ts';
import type { Run } from '../run/run.ts';
import { runStep, type Step } from '../run/step.ts';
import { type Done, done, Flow } from './flow.ts';
import { approvalStep } from './steps/approval.ts';
import { branchStep } from './steps/branch.ts';
import { chartStep } from './steps/chart.ts';
import { extractStep } from './steps/extract.ts';
import { knowledgeStep } from './steps/knowledge.ts';
import { readStep } from './steps/read.ts';
import { reportStep } from './steps/report.ts';
import { sqlStep } from './steps/sql.ts';
import { subagentStep } from './steps/subagent.ts';
import { toolStep } from './steps/tool.ts';

/** Follows a saved plan, as the planner follows the model's. It was saved without cycles. */
export async function runWorkflow(run: Run, workflow: WorkflowSnapshot): Promise<void> {
  const flow = new Flow(workflow, run.job.question);
  const { steps } = workflow.definition;
  let current = steps[0];
  while (current) {
    const saved = current;
    const named = { stepId: saved.id, agent: getName(saved) };
    const ended: Done = await runStep(run, named, (step) => perform(step, saved, flow));
    flow.ended.set(saved.id, ended);
    if (ended.error && !saved.onFailure) {
      const { code, message } = ended.error;
      throw new TallybusError(code, `${named.agent}: ${message}`);
    }
    const next = ended.error ? saved.onFailure : (ended.next ?? getNextStepId(steps, saved));
    current = steps.find(({ id }) => id === next);
  }
  await citePassages(run, flow.passages);
}

function getName(saved: WorkflowStep): string {
  return saved.label ?? (saved.kind === 'subagent' ? saved.agent : saved.id);
}

async function perform(step: Step, saved: WorkflowStep, flow: Flow): Promise<Done> {
  switch (saved.kind) {
    case 'extract':
      return extractStep(step, saved, flow);
    case 'read':
      return readStep(step, saved, flow);
    case 'report':
      return reportStep(step, saved, flow);
    case 'sql':
      return sqlStep(step, saved, flow);
    case 'knowledge':
      return knowledgeStep(step, saved, flow);
    case 'tool':
      return toolStep(step, saved, flow);
    case 'subagent':
      return subagentStep(step, saved, flow);
    case 'branch':
      return branchStep(saved, flow);
    case 'chart':
      return chartStep(step, saved, flow);
    case 'approval':
      return approvalStep(step, saved, flow);
    case 'answer':
      step.emit({ type: 'text', delta: flow.markdown(saved.text).trim() });
      return done();
  }
}
