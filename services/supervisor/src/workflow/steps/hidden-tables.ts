import { Step } from '../../run/step.ts';

/** Its tables are logged as exploratory queries are, and so stay out of the answer. */
class StepWithHiddenTables extends Step {
  override emit(draft: Parameters<Step['emit']>[0]): void {
    super.emit(draft.type === 'table' ? { ...draft, intermediate: true } : draft);
  }
}

/** Takes a step's place before it has logged anything. */
export function hidingTables(step: Step, hidden: boolean | undefined): Step {
  return hidden ? new StepWithHiddenTables(step.run, step.id) : step;
}
