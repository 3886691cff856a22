import { createFormatError, ModelApiError, OllamaDetectedError } from '../../api-errors.ts';
import type { Assembler } from '../../event-stream-reader.ts';
import { parseReply } from '../../json-reader.ts';
import { type Completion, type ReplyBuilder, toTokenCount } from '../../reply-builder.ts';
import { type CompletionChunk, completionChunk, type Delta } from './chunk.ts';
import type { VendorFields } from './messages.ts';
import { ToolCallAssembler } from './tool-call-assembler.ts';

/** Builds one reply from the chunks of a stream, or from a whole completion. */
export class CompletionAssembler implements Assembler {
  readonly #builder: ReplyBuilder;
  readonly #detectOllama: boolean;
  readonly #toolCalls = new ToolCallAssembler();
  readonly #vendorFields: {
    reasoning_content?: string;
    reasoning?: string;
    reasoning_details?: unknown[];
    extra_content?: unknown;
  } = {};

  constructor(builder: ReplyBuilder, detectOllama = false) {
    this.#builder = builder;
    this.#detectOllama = detectOllama;
  }

  pushEvent(event: unknown): boolean {
    const builder = this.#builder;
    const chunk = parseReply(completionChunk, event);
    if (chunk.error || chunk.object === 'error') throw new ModelApiError(200, event);
    if (this.#detectOllama && chunk.system_fingerprint === 'fp_ollama')
      throw new OllamaDetectedError();
    builder.hasStarted = true;
    builder.id ||= chunk.id ?? undefined;
    builder.model ||= chunk.model ?? undefined;
    if (chunk.usage) this.#setUsage(chunk.usage);

    const choice = chunk.choices?.find(({ index }) => !index);
    const delta = choice?.delta ?? choice?.message;
    if (delta) this.#pushDelta(delta);
    if (choice?.finish_reason) builder.finishReason = choice.finish_reason;
    return false;
  }

  pushDocument(document: object): void {
    if (!('choices' in document)) throw createFormatError(document);
    this.pushEvent(document);
  }

  finish(): Completion {
    const { toolCalls, vendorFields } = this.#toolCalls.finish();
    const value: VendorFields = { message: this.#vendorFields, toolCalls: vendorFields };
    const hasFields = Object.keys({ ...value.message, ...value.toolCalls }).length > 0;
    return this.#builder.build(toolCalls, hasFields ? value : undefined);
  }

  #setUsage(usage: NonNullable<CompletionChunk['usage']>): void {
    const inputTokens = toTokenCount(usage.prompt_tokens);
    // Gemini counts thinking in the total only.
    const outputTokens = Math.max(
      toTokenCount(usage.completion_tokens),
      toTokenCount(usage.total_tokens) - inputTokens,
    );
    const cachedTokens =
      usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens;
    this.#builder.setUsage(inputTokens, outputTokens, cachedTokens);
  }

  #pushDelta(delta: Delta): void {
    const builder = this.#builder;
    this.#pushReasoning(delta);
    const content = delta.content || delta.refusal;
    if (typeof content === 'string') {
      builder.addText(content);
    } else {
      for (const { text, thinking } of content ?? []) {
        for (const part of thinking ?? []) builder.addReasoning(part.text);
        builder.addText(text);
      }
    }
    for (const call of delta.tool_calls ?? []) {
      this.#toolCalls.push(call);
      if (typeof call.function?.arguments === 'string')
        builder.countArguments(call.function.arguments);
    }
  }

  /** Reasoning is sent back in the field that it came in. Some servers fill both alike. */
  #pushReasoning(delta: Delta): void {
    const fields = this.#vendorFields;
    this.#builder.addReasoning(delta.reasoning_content || delta.reasoning);
    if (typeof delta.reasoning_content === 'string') {
      fields.reasoning_content = (fields.reasoning_content ?? '') + delta.reasoning_content;
    }
    if (delta.reasoning && !delta.reasoning_content) {
      fields.reasoning = (fields.reasoning ?? '') + delta.reasoning;
    }
    for (const detail of delta.reasoning_details ?? []) {
      fields.reasoning_details ??= [];
      fields.reasoning_details.push(detail);
    }
    if (isSignature(delta.extra_content)) fields.extra_content = delta.extra_content;
  }
}

/** Gemini also uses `extra_content` to flag a chunk as a thought, which the whole turn is not. */
function isSignature(extraContent: unknown): boolean {
  return Boolean(extraContent) && JSON.stringify(extraContent).includes('signature');
}
