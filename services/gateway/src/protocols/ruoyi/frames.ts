import { AnswerText } from '@tallybus/answer/answer-text';
import type { Failure } from '@tallybus/contracts/errors';
import type { EventOf, RunEvent } from '@tallybus/contracts/events';
import type { Language } from '@tallybus/contracts/language';

function formatFrame(event: string, fields: object): string {
  return `event:${event}\ndata:${JSON.stringify({ event, ...fields })}\n\n`;
}

function formatContentFrame(content: string): string {
  return content === '' ? '' : formatFrame('content', { content });
}

/** RuoYi's client shows these as tool cards. */
function formatStepFrame(name: string, status: string, result: string | null): string {
  return formatFrame('mcp', { content: JSON.stringify({ name, status, result }) });
}

/**
 * After reasoning, RuoYi's client hides the answer until it reads a closing tag. It takes one from
 * a frame in OpenAI's form too, which keeps the tag out of the `content` events.
 */
const endOfReasoning = 'data:{"choices":[{"delta":{"content":"<think></think>"}}]}\n\n';

/** Translates one run's events to the server-sent events that RuoYi's clients read. */
export class RuoyiFrames {
  readonly #answer: AnswerText;
  readonly #marksEndOfReasoning: boolean;
  #reasoning = false;

  constructor(language: Language, { marksEndOfReasoning = false } = {}) {
    this.#answer = new AnswerText(language);
    this.#marksEndOfReasoning = marksEndOfReasoning;
  }

  formatEvent(event: RunEvent): string {
    const wasReasoning = this.#reasoning;
    this.#reasoning = event.type === 'reasoning';
    const marked = this.#marksEndOfReasoning && wasReasoning && !this.#reasoning;
    return (marked ? endOfReasoning : '') + this.#translate(event);
  }

  #translate(event: RunEvent): string {
    switch (event.type) {
      case 'step.started':
        return formatStepFrame(event.agent, 'pending', null);
      case 'step.finished':
        return this.#formatFinishedStep(event);
      case 'reasoning':
        // The client ignores the `reasoning` event, and reads this key of a `content` event.
        return formatFrame('content', { content: '', reasoning_content: event.delta });
      case 'run.finished':
        return event.error ? this.formatFailure(event.error) : formatFrame('done', { done: true });
      default:
        return formatContentFrame(this.#answer.add(event));
    }
  }

  /** Also as content, because older clients ignore `error` and would show an empty bubble. */
  formatFailure({ code, message }: Failure): string {
    return (
      formatContentFrame(this.#answer.addFailure(message)) +
      formatFrame('error', { error: message, code })
    );
  }

  #formatFinishedStep({ agent, status, error }: EventOf<'step.finished'>): string {
    const failed = status === 'failed' || status === 'cancelled';
    return formatStepFrame(
      agent,
      failed ? 'error' : 'success',
      error?.message.slice(0, 500) ?? status,
    );
  }
}
