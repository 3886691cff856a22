import { hasNoData } from '@tallybus/answer/result-predicates';
import type { TextSink } from '../run/ask-model.ts';
import { Step } from '../run/step.ts';

type Draft = Parameters<Step['emit']>[0];

/**
 * Defers the table of an empty result, since a client cannot withdraw one. If the planner's next
 * output is another table, the empty one was a wrong guess, and is emitted as intermediate.
 */
export class EmptyTables {
  #emitDeferred: ((intermediate?: true) => void) | undefined;

  get hasDeferred(): boolean {
    return this.#emitDeferred !== undefined;
  }

  /** Returns a step to use in place of `step`, which must not have logged anything yet. */
  wrapStep({ run, id }: Step): Step {
    const step = new Step(run, id);
    const emit = step.emit.bind(step);
    step.emit = (draft: Draft): void => {
      const isAnswerTable = draft.type === 'table' && !draft.intermediate;
      if (isAnswerTable) this.flush(true);
      if (isAnswerTable && hasNoData(draft.result)) {
        const key = step.nextKey();
        this.#emitDeferred = (intermediate) =>
          run.journal.emit({ ...draft, intermediate, stepId: id }, key);
      } else emit(draft);
    };
    return step;
  }

  /** Emits the deferred table before any prose, which may refer to it. */
  wrapSink(sink: TextSink): TextSink {
    return {
      write: (delta) => {
        if (delta.trim()) this.flush();
        sink.write(delta);
      },
      reset: () => sink.reset(),
      end: () => sink.end(),
    };
  }

  flush(intermediate?: true): void {
    this.#emitDeferred?.(intermediate);
    this.#emitDeferred = undefined;
  }
}
