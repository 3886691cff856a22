import type { StepSummary } from '@tallybus/contracts/run-outcome';
import type { OwnRun, RunOutline } from '@tallybus/gateway/api-types';

/** The question, the queries and error messages are present only in the caller's own runs. */
export type Run = Omit<RunOutline, 'error' | 'steps'> &
  Partial<Pick<OwnRun, 'question' | 'withheld'>> & {
    error: (RunOutline['error'] & Partial<OwnRun['error']>) | null;
    steps: (RunOutline['steps'][number] &
      Partial<OwnRun['steps'][number]> &
      Pick<StepSummary, 'tools'>)[];
  };

export const statusColours = {
  running: 'indigo',
  completed: 'teal',
  empty: 'gray',
  truncated: 'yellow',
  failed: 'red',
  cancelled: 'gray',
};
