import type { ModelEndpoint } from '@tallybus/contracts/model';
import { createModelError } from './api-errors.ts';
import { ChatRequest } from './chat-request.ts';
import { recordCompletion } from './chat-telemetry.ts';
import { ContextOverflowError, EmptyReplyError } from './errors.ts';
import type { ChatReply, TokenUsage } from './messages.ts';
import { inModelSpan } from './model-span.ts';
import { getContextTokens } from './protocol.ts';
import type { Prompt } from './protocols/chat-protocol.ts';
import type { Completion, ReplyBuilder } from './reply-builder.ts';
import type { TextListener } from './think-tags.ts';
import { type ModelCall, sendRequest } from './transport.ts';

export interface ChatOptions extends ModelCall, Prompt {
  onText?(delta: string): void;
  onReasoning?(delta: string): void;
  /** The text and reasoning streamed so far are withdrawn: the call begins again. */
  onRestart?(): void;
  /** Called once for each attempt that the provider worked on, whether or not its reply is used. */
  onUsage?(usage: TokenUsage): void;
}

/** Asks a model for its next turn. Aborting closes the request and rejects with the reason. */
export function chat(options: ChatOptions): Promise<ChatReply> {
  const { endpoint } = options;
  return inModelSpan('chat', endpoint, async (route) => {
    const startTime = performance.now();
    const request = new ChatRequest(options, route.provider);
    const listener = createResettableListener(options);
    let builder: ReplyBuilder | undefined;
    const reportEstimatedUsage = (): void => {
      if (builder && (builder.hasStarted || options.signal.aborted)) {
        options.onUsage?.(
          builder.estimateUsage(JSON.stringify([options.messages, options.tools ?? []])),
        );
      }
      builder = undefined;
    };
    const completion = await sendRequest(options, route, {
      send: (connection) => request.send(connection),
      createReader() {
        const attempt = request.createReader(listener);
        builder = attempt.builder;
        return attempt.reader;
      },
      adapt: (error) => request.adapt(error),
      onRetry() {
        reportEstimatedUsage();
        listener.reset();
      },
      getContextTokens: () =>
        request.protocol === 'ollama' ? getContextTokens(endpoint) : undefined,
    }).catch((error: unknown) => {
      reportEstimatedUsage();
      throw error;
    });
    request.recordSuccess();
    const firstChunkTime = builder?.firstChunkTime;
    recordCompletion(route, completion, firstChunkTime && (firstChunkTime - startTime) / 1000);
    const error = findCompletionError(completion, endpoint);
    if (error) {
      reportEstimatedUsage();
      throw error;
    }
    options.onUsage?.(completion.reply.usage);
    return completion.reply;
  });
}

function createResettableListener(options: ChatOptions): TextListener & { reset(): void } {
  let hasStreamed = false;
  return {
    onText(delta) {
      hasStreamed = true;
      options.onText?.(delta);
    },
    onReasoning(delta) {
      hasStreamed = true;
      options.onReasoning?.(delta);
    },
    reset() {
      if (hasStreamed) options.onRestart?.();
      hasStreamed = false;
    },
  };
}

function findCompletionError(
  { reply, finishReason = '' }: Completion,
  endpoint: ModelEndpoint,
): Error | undefined {
  const subject = `The model ${endpoint.name}`;
  const { inputTokens, outputTokens } = reply.usage;
  const contextTokens = getContextTokens(endpoint);
  const reachedLimit = /length|max_(output_)?tokens/i.test(finishReason);
  // Local servers report a full window as `length`. A shorter prompt helps if it took most of it.
  const filledWindow =
    contextTokens && inputTokens + outputTokens >= contextTokens - 1 && inputTokens > outputTokens;
  if (finishReason === 'model_context_window_exceeded' || (reachedLimit && filledWindow)) {
    const message = `${subject} filled its context window before it finished. Start a new session, or use a model with a larger context.`;
    return new ContextOverflowError(message, { contextTokens, promptTokens: inputTokens });
  }
  if (reachedLimit) {
    return createModelError(
      `${subject} reached its output limit before it finished. Ask for less, or raise max_tokens in its extra body.`,
    );
  }
  if (/content_filter|safety|sensitive|recitation|refusal/i.test(finishReason)) {
    return createModelError(`${subject} stopped at its content filter. Rephrase the question.`);
  }
  if (
    /error|abort|cancel|failed|incomplete|pause|insufficient_system_resource|malformed/i.test(
      finishReason,
    )
  ) {
    return createModelError(
      `${subject} ended its reply early because of an error at its provider. Try again.`,
    );
  }
  if (reply.text === '' && reply.toolCalls.length === 0) {
    return new EmptyReplyError(`${subject} gave an empty reply. Try again, or use another model.`);
  }
  return undefined;
}
