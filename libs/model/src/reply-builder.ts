import { randomUUID } from 'node:crypto';
import { estimateTokens } from '@tallybus/runtime/token-estimate';
import type { AssistantMessage, ChatReply, TokenUsage, ToolCall } from './messages.ts';
import { type TextListener, ThinkTagSplitter } from './think-tags.ts';

type Count = number | null | undefined;

export interface Completion {
  reply: ChatReply;
  finishReason: string | undefined;
  id: string | undefined;
  model: string | undefined;
}

const maxTokens = 50_000_000;

/** Accumulates the parts of a reply that every protocol has. */
export class ReplyBuilder {
  /** Whether the provider has begun to reply. */
  hasStarted = false;
  /** The `performance.now()` of the first text, reasoning or tool argument. */
  firstChunkTime: number | undefined;
  finishReason: string | undefined;
  id: string | undefined;
  model: string | undefined;
  #text = '';
  /** Content, reasoning and tool arguments, for an estimate of their tokens. */
  #output = '';
  #usage: TokenUsage = { inputTokens: 0, outputTokens: 0, cachedInputTokens: 0 };
  readonly #splitter: ThinkTagSplitter;
  readonly #listener: TextListener;
  readonly #source: string;

  constructor(listener: TextListener, source: string) {
    this.#listener = listener;
    this.#source = source;
    this.#splitter = new ThinkTagSplitter({
      onReasoning: (delta) => this.addReasoning(delta),
      onText: (delta) => {
        this.#addOutput(delta);
        this.#text += delta;
        listener.onText(delta);
      },
    });
  }

  addText(delta: string | null | undefined): void {
    if (delta) this.#splitter.push(delta);
  }

  addReasoning(delta: string | null | undefined): void {
    if (!delta) return;
    this.#addOutput(delta);
    this.#listener.onReasoning(delta);
  }

  /** Only for the usage estimate. The calls themselves are passed to `build`. */
  countArguments(delta: string): void {
    this.#addOutput(delta);
  }

  #addOutput(delta: string): void {
    this.firstChunkTime ??= performance.now();
    this.#output += delta;
  }

  setUsage(input: Count, output: Count, cachedInput: Count): void {
    const inputTokens = toTokenCount(input);
    const cachedInputTokens = Math.min(toTokenCount(cachedInput), inputTokens);
    this.#usage = { inputTokens, outputTokens: toTokenCount(output), cachedInputTokens };
  }

  /** Providers report usage in their last chunk, so an interrupted reply needs an estimate. */
  estimateUsage(prompt: string): TokenUsage {
    return {
      ...this.#usage,
      inputTokens: this.#usage.inputTokens || estimateTokens(prompt),
      outputTokens: this.#usage.outputTokens || estimateTokens(this.#output),
    };
  }

  build(toolCalls: ToolCall[], providerValue?: unknown): Completion {
    this.#splitter.end();
    const { finishReason, id, model } = this;
    const message: AssistantMessage = { role: 'assistant', content: this.#text };
    if (toolCalls.length > 0) message.toolCalls = toolCalls;
    if (providerValue) message.providerData = { source: this.#source, value: providerValue };
    return {
      reply: { text: this.#text, toolCalls, message, usage: this.#usage },
      finishReason,
      id,
      model,
    };
  }
}

export function createCallId(): string {
  return `call_${randomUUID().slice(-12)}`;
}

/** A proxy may estimate in fractions, or give -1 for unknown. */
export function toTokenCount(count: Count): number {
  return count && count > 0 && count <= maxTokens ? Math.round(count) : 0;
}
