import { type Failure, hasCode, TallybusError, toFailure } from '@tallybus/contracts/errors';
import type { EventDraft, StepStatus } from '@tallybus/contracts/events';
import { inSpan, markFailed } from '@tallybus/runtime/spans';
import type { Run } from './run.ts';
import { agentSpan } from './span-attributes.ts';

export interface StepOutcome {
  status: Exclude<StepStatus, 'cancelled'>;
  error?: Failure;
  /** What the planner is told. It is written only if the planner goes on. */
  report(): string;
}

type InStep<Draft> = Draft extends { stepId: string } ? Omit<Draft, 'stepId'> : never;

/** One delegation. Its work is logged under keys that count up, so it must be done in order. */
export class Step {
  readonly run: Run;
  readonly id: string;
  #keys = 0;

  constructor(run: Run, id: string) {
    this.run = run;
    this.id = id;
  }

  nextKey(): string {
    return `${this.id}/${++this.#keys}`;
  }

  emit(draft: InStep<EventDraft>): void {
    this.run.journal.emit({ ...draft, stepId: this.id }, this.nextKey());
  }

  /** Logs the work's value, or its refusal, so that a takeover takes the same path. */
  async once<Value>(work: () => Promise<Value>): Promise<Value> {
    type Logged = { value: Value } | { failure: Failure };
    const logged = await this.run.journal.once<Logged>(this.nextKey(), async () => {
      try {
        return { value: await work() };
      } catch (error) {
        return { failure: stepFailure(this.run, error) };
      }
    });
    if ('failure' in logged) throw TallybusError.from(logged.failure);
    return logged.value;
  }
}

/** The failure as a value that a model can read. What must end the whole run is thrown on. */
export function stepFailure(run: Run, error: unknown): Failure {
  const endsRun = hasCode(
    error,
    'budget_exceeded',
    'model_failed',
    'model_lacks_tools',
    'approval_required',
    'outcome_unknown',
  );
  if (run.signal.aborted || endsRun || !(error instanceof TallybusError)) throw error;
  return toFailure(error);
}

export function failed(error: Failure): StepOutcome {
  return { status: 'failed', error, report: () => `Failed: ${error.message}` };
}

/** Runs a step between its two events and in its own span, whoever planned it. */
export function runStep<Outcome extends StepOutcome>(
  run: Run,
  { stepId, agent }: { stepId: string; agent: string },
  work: (step: Step) => Promise<Outcome>,
): Promise<Outcome | StepOutcome> {
  return inSpan(...agentSpan(agent, run.job), async (span) => {
    run.signal.throwIfAborted();
    run.journal.emit({ type: 'step.started', stepId, agent }, `${stepId}/started`);
    const outcome = await work(new Step(run, stepId)).catch((error: unknown) =>
      failed(stepFailure(run, error)),
    );
    const { status, error } = outcome;
    if (error) markFailed(span, error.code);
    run.journal.emit({ type: 'step.finished', stepId, agent, status, error }, `${stepId}/finished`);
    return outcome;
  });
}
