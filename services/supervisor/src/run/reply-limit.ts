import { TallybusError } from '@tallybus/contracts/errors';
import { type ChatOptions, chat } from '@tallybus/model/chat';
import type { ChatReply } from '@tallybus/model/messages';

/** In characters. Each is above what a model writes with an output limit of 100,000 tokens. */
const maxLengths = { text: 500_000, reasoning: 1_000_000, 'tool calls': 1_000_000 };

type Channel = keyof typeof maxLengths;

/** `chat`, which closes the request and fails when the reply passes a limit. */
export async function chatWithinLimits(
  options: ChatOptions & { signal: AbortSignal },
): Promise<ChatReply> {
  const limit = new ReplyLimit();
  const reply = await chat({
    ...options,
    signal: AbortSignal.any([options.signal, limit.signal]),
    onText(delta) {
      const accepted = limit.accept('text', delta);
      if (accepted) options.onText?.(accepted);
    },
    onReasoning(delta) {
      const accepted = limit.accept('reasoning', delta);
      if (accepted) options.onReasoning?.(accepted);
    },
    onRestart() {
      limit.reset();
      options.onRestart?.();
    },
  });
  limit.checkReply(reply);
  return reply;
}

class ReplyLimit {
  readonly #controller = new AbortController();
  readonly #lengths = new Map<Channel, number>();
  readonly signal: AbortSignal = this.#controller.signal;

  /** The part of `delta` that is within the limit. Any excess aborts `signal`. */
  accept(channel: Channel, delta: string): string {
    const length = this.#lengths.get(channel) ?? 0;
    const remainingLength = maxLengths[channel] - length;
    this.#lengths.set(channel, length + Math.min(delta.length, remainingLength));
    if (delta.length <= remainingLength) return delta;
    const message = `The model's reply was stopped at the limit of ${maxLengths[channel]} characters of ${channel}. Ask for less, or use another model.`;
    this.#controller.abort(new TallybusError('budget_exceeded', message));
    return delta.slice(0, remainingLength).toWellFormed();
  }

  reset(): void {
    this.#lengths.clear();
  }

  /** Tool calls are not streamed, and a reply can end before the abort reaches its request. */
  checkReply({ toolCalls }: ChatReply): void {
    this.accept('tool calls', JSON.stringify(toolCalls));
    this.signal.throwIfAborted();
  }
}
