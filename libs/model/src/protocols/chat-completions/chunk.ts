import { z } from 'zod';

const text = z.string().nullish();
const count = z.number().nullish();

const toolCallDelta = z.looseObject({
  index: count,
  id: text,
  type: text,
  function: z.object({ name: text, arguments: z.unknown().optional() }).nullish(),
});
export type ToolCallDelta = z.infer<typeof toolCallDelta>;

/** Mistral sends content as typed parts, with its thinking among them. */
const contentPart = z.object({ text, thinking: z.array(z.object({ text })).nullish() });

const delta = z.object({
  content: z.union([z.string(), z.array(contentPart)]).nullish(),
  refusal: text,
  reasoning_content: text,
  reasoning: text,
  reasoning_details: z.array(z.unknown()).nullish(),
  extra_content: z.unknown().optional(),
  tool_calls: z.array(toolCallDelta).nullish(),
});
export type Delta = z.infer<typeof delta>;

const choice = z.object({
  index: count,
  delta: delta.nullish(),
  message: delta.nullish(),
  finish_reason: text,
});

/** One event of a stream, or a whole completion: they differ only in `delta` and `message`. */
const chunk = z.object({
  id: text,
  model: text,
  choices: z.array(choice).nullish(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      total_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
      prompt_cache_hit_tokens: count,
    })
    .nullish(),
  object: text,
  system_fingerprint: z.unknown().optional(),
  error: z.unknown().optional(),
});
export type CompletionChunk = z.infer<typeof chunk>;

/** Compiled, because it runs for every token. */
export const completionChunk = z.compile(chunk);
