import { type Failure, TallybusError, toFailure } from '@tallybus/contracts/errors';

const modelMs = 10_000;

/** The calls that improve a search, and that it can do without. */
export class OptionalModels {
  setback: Failure | undefined;
  readonly #signal: AbortSignal;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  async attempt<Value>(call: (signal: AbortSignal) => Promise<Value>): Promise<Value | undefined> {
    const controller = new AbortController();
    const abort = (): void => {
      const message = `The model did not answer within ${modelMs / 1000} seconds.`;
      controller.abort(new TallybusError('model_failed', message));
    };
    const deadline = setTimeout(abort, modelMs);
    this.#signal.addEventListener('abort', abort);
    try {
      return await call(controller.signal);
    } catch (error) {
      if (this.#signal.aborted || !(error instanceof TallybusError)) throw error;
      this.setback ??= toFailure(error);
      return undefined;
    } finally {
      clearTimeout(deadline);
      this.#signal.removeEventListener('abort', abort);
    }
  }
}
