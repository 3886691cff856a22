import type { Attributes, Counter, Histogram, Meter } from '@opentelemetry/api';
import { toFailure } from '@tallybus/contracts/errors';

/** The instruments of OpenTelemetry's semantic conventions for generative AI. */
export interface GenAiMetrics {
  inferenceDuration: Histogram;
  timeToFirstChunk: Histogram;
  operationInputTokens: Histogram;
  operationOutputTokens: Histogram;
  inputTokens: Counter;
  outputTokens: Counter;
  cachedInputTokens: Counter;
  embeddingsDuration: Histogram;
  embeddingsInputTokens: Histogram;
  agentDuration: Histogram;
  toolDuration: Histogram;
}

const callSecondBuckets = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];
const agentSecondBuckets = [...callSecondBuckets.slice(3), 120, 300, 600, 1800, 3600];
const tokenBuckets = Array.from({ length: 14 }, (_, exponent) => 4 ** exponent);

export function createGenAiMetrics(meter: Meter): GenAiMetrics {
  const createHistogram = (name: string, unit: string, buckets: number[]): Histogram =>
    meter.createHistogram(`gen_ai.${name}`, {
      unit,
      advice: { explicitBucketBoundaries: buckets },
    });
  const createTimer = (name: string): Histogram => createHistogram(name, 's', callSecondBuckets);
  const createTokenHistogram = (name: string): Histogram =>
    createHistogram(`client.${name}`, '{token}', tokenBuckets);
  const createTokenCounter = (name: string): Counter =>
    meter.createCounter(`gen_ai.client.inference.usage.${name}`, { unit: '{token}' });
  return {
    inferenceDuration: createTimer('client.inference.duration'),
    timeToFirstChunk: createTimer('client.inference.time_to_first_chunk'),
    operationInputTokens: createTokenHistogram('inference.operation.input_tokens'),
    operationOutputTokens: createTokenHistogram('inference.operation.output_tokens'),
    inputTokens: createTokenCounter('input_tokens'),
    outputTokens: createTokenCounter('output_tokens'),
    cachedInputTokens: createTokenCounter('cache_read.input_tokens'),
    embeddingsDuration: createTimer('client.embeddings.duration'),
    embeddingsInputTokens: createTokenHistogram('embeddings.operation.input_tokens'),
    agentDuration: createHistogram('invoke_agent.duration', 's', agentSecondBuckets),
    toolDuration: createTimer('execute_tool.duration'),
  };
}

/** Records the duration of `work` in `histogram`, with `error.type` if it fails. */
export async function measureDuration<Result>(
  histogram: Histogram | undefined,
  attributes: Attributes | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  if (!histogram) return work();
  const startTime = performance.now();
  let errorAttributes: Attributes | undefined;
  try {
    return await work();
  } catch (error) {
    errorAttributes = { 'error.type': toFailure(error).code };
    throw error;
  } finally {
    histogram.record((performance.now() - startTime) / 1000, { ...attributes, ...errorAttributes });
  }
}
