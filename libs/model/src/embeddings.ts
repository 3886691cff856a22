import { metrics } from '@tallybus/runtime/metrics';
import { z } from 'zod';
import { createModelError } from './api-errors.ts';
import { createJsonReader } from './json-reader.ts';
import { inModelSpan } from './model-span.ts';
import { createOpenAiClient } from './sdk-clients.ts';
import { type ModelCall, sendRequest } from './transport.ts';

export interface EmbedOptions extends ModelCall {
  texts: string[];
  /**
   * The length that every vector must have. It is checked and not sent, since most models refuse
   * the parameter; to shorten a model's vectors, put `dimensions` in its extra body.
   */
  dimensions?: number;
}

const defaultBatch = 32;

const embeddingReply = z.object({
  data: z.array(
    z.object({
      index: z.number().nullish(),
      embedding: z.union([z.string(), z.array(z.number())]),
    }),
  ),
  usage: z.object({ prompt_tokens: z.number().nullish() }).nullish(),
});
type Embedding = z.infer<typeof embeddingReply>['data'][number];

/** One vector for each text, in the same order. */
export function embed(options: EmbedOptions): Promise<Float32Array[]> {
  const { endpoint, texts } = options;
  return inModelSpan('embeddings', endpoint, async (route) => {
    const batch = route.provider.embeddingBatch ?? defaultBatch;
    const vectors: Float32Array[] = [];
    let inputTokens = 0;
    let encoding: 'base64' | undefined = 'base64';
    for (let start = 0; start < texts.length; start += batch) {
      const input = texts.slice(start, start + batch);
      const { data, usage } = await sendRequest(options, route, {
        async send(connection) {
          const body = {
            encoding_format: encoding,
            ...endpoint.extraBody,
            model: endpoint.name,
            input,
          };
          // Without the `body` option, the SDK replaces an absent `encoding_format` with base64.
          return (await createOpenAiClient(connection)).embeddings
            .create(body, { body })
            .asResponse();
        },
        createReader: () => createJsonReader(embeddingReply),
        adapt(error) {
          if (!encoding || !error.rejectsField('(encoding_format|base64)')) return false;
          encoding = undefined;
          return true;
        },
      });
      inputTokens += usage?.prompt_tokens ?? 0;
      for (const vector of inInputOrder(data, input.length).map(decode)) {
        checkVector(vector, options.dimensions ?? vectors[0]?.length ?? vector.length);
        vectors.push(vector);
      }
    }
    if (inputTokens > 0) metrics?.genAi.embeddingsInputTokens.record(inputTokens, route.attributes);
    route.span.setAttributes({
      'gen_ai.usage.input_tokens': inputTokens,
      'gen_ai.embeddings.dimension.count': vectors[0]?.length,
    });
    return vectors;
  });
}

function inInputOrder(data: Embedding[], count: number): Embedding[] {
  // Gemini leaves out an index of 0, and some servers give none at all.
  const isNumbered = data.some(({ index }) => index);
  const sorted = data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0));
  const hasGap = isNumbered && sorted.some(({ index }, position) => (index ?? 0) !== position);
  if (data.length === count && !hasGap) return sorted;
  throw createModelError(
    `The embedding model did not give one vector for each text: ${data.length} for ${count}.`,
  );
}

/** An endpoint may ignore the request for base64 and send numbers. */
function decode({ embedding }: Embedding): Float32Array {
  if (typeof embedding !== 'string') return Float32Array.from(embedding);
  // Copied, because a Buffer may lie unaligned in a shared pool.
  const bytes = new Uint8Array(Buffer.from(embedding, 'base64'));
  if (bytes.length % Float32Array.BYTES_PER_ELEMENT !== 0) {
    throw createModelError('The embedding model gave a vector that is not made of 32-bit floats.');
  }
  return new Float32Array(bytes.buffer);
}

function checkVector(vector: Float32Array, dimensions: number): void {
  if (vector.length !== dimensions) {
    throw createModelError(
      `The embedding model gave a vector of ${vector.length} dimensions instead of ${dimensions}. Check the model's name and dimension.`,
    );
  }
  if (!vector.some((value) => value !== 0) || !vector.every(Number.isFinite)) {
    throw createModelError(
      'The embedding model gave a vector that is zero or not finite. Check that it is an embedding model.',
    );
  }
}
