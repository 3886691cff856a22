import type { Failure } from '@tallybus/contracts/errors';
import type { RunEvent } from '@tallybus/contracts/events';

/** A run that fails or is cancelled undoes nothing, so its user must hear what it had set off. */
export function withChangesNamed(failure: Failure, events: RunEvent[]): Failure {
  const called = events.flatMap((event) =>
    event.type === 'tool' && !event.readOnly ? event.tool : [],
  );
  // That failure already names the last call.
  if (failure.code === 'outcome_unknown') called.pop();
  if (called.length === 0) return failure;
  const names = [...new Set(called)].join(', ');
  return { ...failure, message: `${failure.message} Already called, and not undone: ${names}.` };
}
