import { TallybusError } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import { type RunState, readRunStates } from '@tallybus/store/runs';
import type { Store } from '@tallybus/store/store';

/** Another user's run produces the same error as a nonexistent run. */
export async function requireOwnRun(
  store: Store,
  identity: Identity,
  runId: string,
): Promise<RunState> {
  const [run] = await readRunStates(store.db, [runId]);
  if (run?.userId !== identity.userId || run.id !== runId) {
    throw new TallybusError('run_not_found', 'You have no run with that id.');
  }
  return run;
}
