import { metrics } from '@tallybus/runtime/metrics';
import type { TokenUsage } from './messages.ts';
import type { Route } from './model-span.ts';
import type { Completion } from './reply-builder.ts';

/** Records a finished chat call on its span. No prompt or reply text is recorded. */
export function recordCompletion(
  { span, attributes }: Route,
  completion: Completion,
  firstChunkSeconds: number | undefined,
): void {
  const { reply, finishReason, id, model } = completion;
  span.setAttributes({
    'gen_ai.request.stream': true,
    'gen_ai.response.id': id,
    'gen_ai.response.model': model,
    'gen_ai.response.finish_reasons': finishReason ? [finishReason] : undefined,
    'gen_ai.response.time_to_first_chunk': firstChunkSeconds,
    'gen_ai.usage.input_tokens': reply.usage.inputTokens,
    'gen_ai.usage.output_tokens': reply.usage.outputTokens,
    'gen_ai.usage.cache_read.input_tokens': reply.usage.cachedInputTokens,
  });
  if (!metrics) return;
  const { genAi } = metrics;
  if (firstChunkSeconds !== undefined) genAi.timeToFirstChunk.record(firstChunkSeconds, attributes);
  recordUsage(reply.usage, attributes);
}

function recordUsage(usage: TokenUsage, attributes: Route['attributes']): void {
  // An endpoint that reports no usage gives zeros, which are not measurements.
  if (!metrics || usage.inputTokens === 0) return;
  const { genAi } = metrics;
  const textAttributes = { ...attributes, 'gen_ai.token.modality': 'text' };
  genAi.operationInputTokens.record(usage.inputTokens, attributes);
  genAi.operationOutputTokens.record(usage.outputTokens, attributes);
  genAi.inputTokens.add(usage.inputTokens, textAttributes);
  genAi.outputTokens.add(usage.outputTokens, textAttributes);
  genAi.cachedInputTokens.add(usage.cachedInputTokens, textAttributes);
}
