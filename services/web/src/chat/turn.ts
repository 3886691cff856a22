import { applyAnswerEvent } from '@tallybus/answer/answer-parts';
import { applyStepEvent } from '@tallybus/answer/step-summaries';
import type { AnswerPart } from '@tallybus/contracts/answer-parts';
import type { Verdict } from '@tallybus/contracts/approvals';
import type { Failure } from '@tallybus/contracts/errors';
import type { EndStatus, EventOf, RunEvent, Usage } from '@tallybus/contracts/events';
import type { CitedPassage } from '@tallybus/contracts/knowledge';
import type { StepSummary } from '@tallybus/contracts/run-outcome';
import type { FieldValues } from '@tallybus/contracts/workflow/fields';

/** Who a question goes to. A model's id is its name. */
export interface Answerer {
  kind: 'agent' | 'workflow' | 'model';
  id: string;
  inputs?: FieldValues;
  thinks?: boolean;
}

export type Approval = EventOf<'approval'> & { verdict?: Verdict };

/** A question and as much of its answer as there is. */
export interface Turn {
  key: string;
  sessionId: string;
  /** Absent until the gateway has accepted the question. */
  runId?: string;
  question: string;
  answerer: Answerer;
  status: 'running' | EndStatus;
  steps: StepSummary[];
  parts: AnswerPart[];
  error?: Failure | null;
  usage?: Usage;
  durationMs?: number | null;
  withheld?: boolean;
  /** The rest is known only of a run whose events this page saw. */
  startedAt?: number;
  reasoning?: string;
  approvals?: Approval[];
  sources?: CitedPassage[];
}

export function advance(before: Turn, event: RunEvent): Turn {
  const turn = {
    ...before,
    parts: applyAnswerEvent(before.parts, event),
    steps: applyStepEvent(before.steps, event),
  };
  switch (event.type) {
    case 'run.started':
      return { ...turn, startedAt: event.at };
    case 'reasoning':
      return { ...turn, reasoning: (turn.reasoning ?? '') + event.delta };
    case 'sources':
      return { ...turn, sources: event.sources };
    case 'approval':
      return { ...turn, approvals: [...(turn.approvals ?? []), event] };
    case 'approval.resolved': {
      const { callId, verdict } = event;
      const approvals = turn.approvals?.map((it) =>
        it.callId === callId ? { ...it, verdict } : it,
      );
      return { ...turn, approvals };
    }
    case 'run.finished': {
      const { status, error, usage, at } = event;
      return { ...turn, status, error, usage, durationMs: at - (turn.startedAt ?? at) };
    }
    default:
      return turn;
  }
}
