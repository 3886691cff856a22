import type { RunOutcome } from '@tallybus/contracts/run-outcome';
import { metrics, secondsSince } from '@tallybus/runtime/metrics';
import type { Run } from './run.ts';

/** Read from the log when the run ends, so that a step that two workers shared counts once. */
export function measureRun(run: Run, { status, error, usage }: RunOutcome): void {
  if (!metrics) return;
  metrics.runs.add(1, { status, ...(error && { 'error.type': error.code }) });
  metrics.runDuration.record(secondsSince(run.job.admittedAt), { status });
  metrics.genAi.agentDuration.record(secondsSince(run.job.admittedAt), {
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.agent.invocation.root': true,
    ...(error && { 'error.type': error.code }),
  });
  metrics.tokens.add(usage.inputTokens, { direction: 'input' });
  metrics.tokens.add(usage.outputTokens, { direction: 'output' });
  measureSteps(run);
}

function measureSteps({ job, journal }: Run): void {
  const startedAt = new Map<string, number>();
  for (const event of journal.events) {
    if (event.type === 'step.started') startedAt.set(event.stepId, event.at);
    if (event.type !== 'step.finished') continue;
    const ms = Math.max(0, event.at - (startedAt.get(event.stepId) ?? event.at));
    // A workflow's steps are named by its author, so they are labelled by their kind.
    const step = job.workflow
      ? (job.workflow.definition.steps.find(({ id }) => id === event.stepId)?.kind ?? 'workflow')
      : event.agent;
    metrics?.stepDuration.record(ms / 1000, { step, status: event.status });
  }
}
