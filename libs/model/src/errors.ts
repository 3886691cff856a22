import { TallybusError } from '@tallybus/contracts/errors';

export interface ContextSizes {
  /** The context window, if the endpoint states it. */
  contextTokens?: number;
  /** The endpoint's own count of the rejected prompt, if it states it. */
  promptTokens?: number;
}

/** The prompt does not fit the model's context window. A shorter prompt may succeed. */
export class ContextOverflowError extends TallybusError {
  readonly contextTokens: number | undefined;
  readonly promptTokens: number | undefined;

  constructor(message: string, sizes: ContextSizes) {
    super('model_failed', message);
    this.contextTokens = sizes.contextTokens;
    this.promptTokens = sizes.promptTokens;
  }
}

/** The model finished normally, with neither text nor a tool call. */
export class EmptyReplyError extends TallybusError {
  constructor(message: string) {
    super('model_failed', message);
  }
}
