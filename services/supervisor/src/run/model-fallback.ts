import { hasCode, TallybusError } from '@tallybus/contracts/errors';
import type { ModelEndpoint } from '@tallybus/contracts/model';
import { saveRunModelName } from '@tallybus/store/runs';
import type { Run } from './run.ts';

const fallbackKey = 'model/fallback';

/** Calls the agent's model, or its fallback model once that has failed in this run. */
export async function callWithFallback<Reply>(
  run: Run,
  call: (endpoint: ModelEndpoint) => Promise<Reply>,
): Promise<Reply> {
  const { model, fallbackModel, runId } = run.job;
  if (!model) throw new TallybusError('model_required', 'This needs a model, and none is set.');
  if (!fallbackModel) return call(model);
  if (!run.journal.has(fallbackKey)) {
    try {
      return await call(model);
    } catch (error) {
      if (!isModelFailure(run, error)) throw error;
      run.logger.warn({ code: error.code, model: model.name }, 'using the fallback model');
      await run.journal.once(fallbackKey, async () => {
        await saveRunModelName(run.supervisor.store.db, runId, fallbackModel.name);
        return error.message;
      });
    }
  }
  try {
    return await call(fallbackModel);
  } catch (error) {
    if (!isModelFailure(run, error)) throw error;
    const firstMessage = await run.journal.once(fallbackKey, async () => '');
    const message = `${firstMessage} The fallback model ${fallbackModel.name} also failed. ${error.message}`;
    throw new TallybusError(error.code, message);
  }
}

function isModelFailure({ signal }: Run, error: unknown): error is TallybusError {
  return !signal.aborted && hasCode(error, 'model_failed', 'model_lacks_tools');
}
