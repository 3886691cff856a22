import { errorStatus, type Failure } from '@tallybus/contracts/errors';
import type { Usage } from '@tallybus/contracts/events';

/** An answer increment. Only the last has `usage`. */
export interface AnswerDelta {
  content?: string;
  reasoning_content?: string;
  usage?: Usage;
}

const errorTypes: Record<number, string> = {
  401: 'authentication_error',
  403: 'permission_error',
  429: 'rate_limit_error',
};

export function toErrorBody({ code, message }: Failure): object {
  const status = errorStatus[code];
  const type = errorTypes[status] ?? (status < 500 ? 'invalid_request_error' : 'server_error');
  return { error: { message, type, param: null, code } };
}

export function formatDataFrame(data: object): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}

/** Formats one answer as an OpenAI completion or chunk stream. */
export class Completion {
  readonly #commonFields: { id: string; created: number; model: string };

  constructor(id: string, model: string) {
    this.#commonFields = { id: `chatcmpl-${id}`, created: Math.floor(Date.now() / 1000), model };
  }

  async buildResponse(deltas: AsyncIterable<AnswerDelta> | AnswerDelta[]): Promise<object> {
    let [content, reasoning] = ['', ''];
    let usage: Usage | undefined;
    for await (const delta of deltas) {
      content += delta.content ?? '';
      reasoning += delta.reasoning_content ?? '';
      usage = delta.usage;
    }
    const reasoningFields = reasoning === '' ? {} : { reasoning_content: reasoning };
    const message = { role: 'assistant', content, refusal: null, ...reasoningFields };
    const choices = [{ index: 0, message, logprobs: null, finish_reason: 'stop' }];
    return {
      ...this.#commonFields,
      object: 'chat.completion',
      choices,
      usage: toTokenUsage(usage),
    };
  }

  async *frames(
    deltas: AsyncIterable<AnswerDelta> | AnswerDelta[],
    includeUsage: boolean,
  ): AsyncGenerator<string> {
    yield this.#formatDelta({ role: 'assistant', content: '' });
    let total: Usage | undefined;
    for await (const { usage, ...delta } of deltas) {
      if (delta.content || delta.reasoning_content) yield this.#formatDelta(delta);
      total = usage;
    }
    const usageChunk = includeUsage
      ? this.#formatChunk({ choices: [], usage: toTokenUsage(total) })
      : '';
    yield `${this.#formatDelta({}, 'stop')}${usageChunk}data: [DONE]\n\n`;
  }

  #formatDelta(delta: object, reason: 'stop' | null = null): string {
    return this.#formatChunk({ choices: [{ index: 0, delta, finish_reason: reason }] });
  }

  #formatChunk(fields: object): string {
    return formatDataFrame({ ...this.#commonFields, object: 'chat.completion.chunk', ...fields });
  }
}

function toTokenUsage({
  inputTokens = 0,
  outputTokens = 0,
  cachedInputTokens = 0,
}: Partial<Usage> = {}): object {
  return {
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    prompt_tokens_details: { cached_tokens: cachedInputTokens },
    total_tokens: inputTokens + outputTokens,
  };
}
