import type { RunEvent } from '@tallybus/contracts/events';
import type { StepSummary } from '@tallybus/contracts/run-outcome';

export function summarizeSteps(events: RunEvent[]): StepSummary[] {
  return events.reduce(applyStepEvent, []);
}

/** The steps after one more event. */
export function applyStepEvent(steps: StepSummary[], event: RunEvent): StepSummary[] {
  if (event.type === 'step.started') {
    const { stepId, agent, at } = event;
    return [...steps, { stepId, agent, startedAt: at, queries: [], charts: [] }];
  }
  if (!('stepId' in event)) return steps;
  return steps.map((step) => (step.stepId === event.stepId ? addToStep(step, event) : step));
}

function addToStep(step: StepSummary, event: RunEvent): StepSummary {
  switch (event.type) {
    case 'table': {
      const { id: resultId, sql, rowCount } = event.result;
      const query = { resultId, sql, rowCount, intermediate: event.intermediate ?? false };
      return { ...step, queries: [...step.queries, query] };
    }
    case 'chart':
      return { ...step, charts: [...step.charts, { resultId: event.resultId, spec: event.spec }] };
    case 'tool': {
      const { tool, readOnly } = event;
      return { ...step, tools: [...(step.tools ?? []), { tool, readOnly }] };
    }
    case 'step.finished': {
      const { status, error, at } = event;
      return { ...step, status, error, durationMs: at - step.startedAt };
    }
    default:
      return step;
  }
}
