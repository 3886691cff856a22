import { z } from 'zod';
import { createFormatError, ModelApiError, ModelConnectionError } from '../../api-errors.ts';
import { parseReply } from '../../json-reader.ts';
import type { ToolCall } from '../../messages.ts';
import { parseJson } from '../../parse-json.ts';
import { type Completion, createCallId, type ReplyBuilder } from '../../reply-builder.ts';
import type { BodyReader } from '../../transport.ts';

const text = z.string().nullish();
const count = z.number().nullish();
const toolCallSchema = z.object({
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
});

const chunkSchema = z.compile(
  z.object({
    model: text,
    message: z
      .object({ content: text, thinking: text, tool_calls: z.array(toolCallSchema).nullish() })
      .nullish(),
    done: z.boolean().nullish(),
    done_reason: text,
    prompt_eval_count: count,
    prompt_eval_cached_count: count,
    eval_count: count,
    error: z.unknown().optional(),
  }),
);

/** Reads newline-delimited JSON. A response that is not streamed is a single line. */
export class OllamaReader implements BodyReader<Completion> {
  readonly #builder: ReplyBuilder;
  readonly #toolCalls: ToolCall[] = [];
  #partialLine = '';
  #thinking = '';

  constructor(builder: ReplyBuilder) {
    this.#builder = builder;
  }

  read(text: string): boolean {
    const [first, ...lines] = text.split('\n');
    this.#partialLine += first;
    for (const line of lines) {
      this.#readLine(this.#partialLine);
      this.#partialLine = line;
    }
    return this.#builder.finishReason !== undefined;
  }

  finish(): Completion {
    this.#readLine(this.#partialLine);
    if (!this.#builder.finishReason) throw new ModelConnectionError('INCOMPLETE_RESPONSE');
    return this.#builder.build(this.#toolCalls, this.#thinking);
  }

  #readLine(line: string): void {
    const builder = this.#builder;
    if (line.trim() === '' || builder.finishReason) return;
    if (!line.trimStart().startsWith('{')) throw createFormatError();
    const json = parseJson(line);
    if (json === undefined) throw new ModelConnectionError('INCOMPLETE_RESPONSE');
    const { message, ...chunk } = parseReply(chunkSchema, json);
    if (chunk.error) throw new ModelApiError(200, json);
    if (!message && !chunk.done) throw createFormatError(json);
    builder.hasStarted = true;
    builder.model ||= chunk.model ?? undefined;
    this.#thinking += message?.thinking ?? '';
    builder.addReasoning(message?.thinking);
    builder.addText(message?.content);
    for (const { function: call } of message?.tool_calls ?? []) {
      const json =
        typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments ?? {});
      builder.countArguments(json);
      this.#toolCalls.push({ id: createCallId(), name: call.name, arguments: json });
    }
    if (!chunk.done) return;
    builder.finishReason = chunk.done_reason || 'stop';
    builder.setUsage(chunk.prompt_eval_count, chunk.eval_count, chunk.prompt_eval_cached_count);
  }
}
