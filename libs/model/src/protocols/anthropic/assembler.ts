import { z } from 'zod';
import { ModelApiError, ModelConnectionError } from '../../api-errors.ts';
import type { Assembler } from '../../event-stream-reader.ts';
import { parseReply } from '../../json-reader.ts';
import type { ToolCall } from '../../messages.ts';
import {
  type Completion,
  createCallId,
  type ReplyBuilder,
  toTokenCount,
} from '../../reply-builder.ts';
import { toValidArguments } from '../../tool-arguments.ts';

const text = z.string().nullish();
const count = z.number().nullish();

const blockSchema = z.looseObject({
  type: z.string(),
  id: text,
  name: text,
  text,
  thinking: text,
  signature: text,
});
type Block = z.infer<typeof blockSchema>;

const usageSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
});
type Usage = z.infer<typeof usageSchema>;

const messageSchema = z.object({
  id: text,
  model: text,
  content: z.array(blockSchema).nullish(),
  stop_reason: text,
  usage: usageSchema.nullish(),
});
const documentSchema = messageSchema.extend({ content: z.array(blockSchema) });

const deltaSchema = z.object({
  text,
  thinking: text,
  signature: text,
  partial_json: text,
  stop_reason: text,
});
const eventSchema = z.compile(
  z.object({
    type: text,
    index: count,
    message: messageSchema.nullish(),
    content_block: blockSchema.nullish(),
    delta: deltaSchema.nullish(),
    usage: usageSchema.nullish(),
    error: z.unknown().optional(),
  }),
);

export class MessageAssembler implements Assembler {
  readonly #builder: ReplyBuilder;
  readonly #blocks = new Map<number, { block: Block; inputJson: string }>();
  readonly #usage: Usage = {};

  constructor(builder: ReplyBuilder) {
    this.#builder = builder;
  }

  pushEvent(json: unknown): boolean {
    const { type, index, message, content_block, delta, usage, error } = parseReply(
      eventSchema,
      json,
    );
    if (error) throw new ModelApiError(200, json);
    if (message) this.#startMessage(message);
    if (content_block) this.#startBlock(index ?? 0, content_block);
    if (delta && type === 'content_block_delta') this.#extendBlock(index ?? 0, delta);
    if (delta?.stop_reason) this.#builder.finishReason = delta.stop_reason;
    if (usage) this.#updateUsage(usage);
    return type === 'message_stop';
  }

  pushDocument(document: object): void {
    this.#startMessage(parseReply(documentSchema, document));
  }

  finish(): Completion {
    const toolCalls: ToolCall[] = [];
    const blocks: Block[] = [];
    for (const { block, inputJson } of this.#blocks.values()) {
      if (block.type === 'tool_use') {
        block.id ||= createCallId();
        const json = inputJson || JSON.stringify(block.input ?? {});
        block.input = JSON.parse(toValidArguments(json));
        toolCalls.push({ id: block.id, name: block.name ?? '', arguments: json });
      }
      if (block.type !== 'text' || block.text?.trim()) blocks.push(block);
    }
    // Thinking blocks must be sent back unchanged, in their positions among the other blocks.
    const hasThinking = blocks.some(({ type }) => type.endsWith('thinking'));
    return this.#builder.build(toolCalls, hasThinking ? blocks : undefined);
  }

  #startMessage({ id, model, content, stop_reason, usage }: z.infer<typeof messageSchema>): void {
    const builder = this.#builder;
    builder.hasStarted = true;
    builder.id = id ?? undefined;
    builder.model = model ?? undefined;
    builder.finishReason = stop_reason ?? undefined;
    if (usage) this.#updateUsage(usage);
    for (const [index, block] of content?.entries() ?? []) this.#startBlock(index, block);
  }

  #startBlock(index: number, block: Block): void {
    this.#blocks.set(index, { block, inputJson: '' });
    this.#builder.addReasoning(block.thinking);
    this.#builder.addText(block.text);
  }

  #extendBlock(index: number, delta: z.infer<typeof deltaSchema>): void {
    const entry = this.#blocks.get(index);
    if (!entry) throw new ModelConnectionError('INCOMPLETE_RESPONSE');
    for (const field of ['text', 'thinking', 'signature'] as const) {
      if (delta[field]) entry.block[field] = (entry.block[field] ?? '') + delta[field];
    }
    entry.inputJson += delta.partial_json ?? '';
    this.#builder.countArguments(delta.partial_json ?? '');
    this.#builder.addReasoning(delta.thinking);
    this.#builder.addText(delta.text);
  }

  /** Counts are cumulative, and `input_tokens` excludes what was read from or written to the cache. */
  #updateUsage(update: Usage): void {
    const usage = this.#usage;
    for (const field of usageSchema.keyof().options) usage[field] = update[field] ?? usage[field];
    const cachedTokens = toTokenCount(usage.cache_read_input_tokens);
    const inputTokens =
      toTokenCount(usage.input_tokens) +
      toTokenCount(usage.cache_creation_input_tokens) +
      cachedTokens;
    // The output count of `message_start` is provisional, and would replace the estimate.
    this.#builder.setUsage(
      inputTokens,
      this.#builder.finishReason ? usage.output_tokens : 0,
      cachedTokens,
    );
  }
}
