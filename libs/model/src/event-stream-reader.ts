import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { createFormatError, ModelApiError, ModelConnectionError } from './api-errors.ts';
import { parseJson } from './parse-json.ts';
import type { Completion } from './reply-builder.ts';
import type { BodyReader } from './transport.ts';

/** One protocol's interpretation of a response. */
export interface Assembler {
  /** Returns true for the stream's terminal event. */
  pushEvent(event: unknown): boolean;
  /** Takes a response that was not streamed. */
  pushDocument(document: object): void;
  finish(): Completion;
}

/** Reads an event stream, or the plain JSON with which some endpoints answer a stream request. */
export class EventStreamReader implements BodyReader<Completion> {
  readonly #assembler: Assembler;
  readonly #parser = createParser({ onEvent: (event) => this.#onEvent(event) });
  /** It identifies the body's format; proxies get the content type wrong. */
  #firstCharacter = '';
  #document = '';
  #hasEvent = false;
  #isDone = false;

  constructor(assembler: Assembler) {
    this.#assembler = assembler;
  }

  read(text: string): boolean {
    this.#firstCharacter ||= text.trimStart().charAt(0);
    if (this.#isStream()) this.#parser.feed(text);
    else this.#document += text;
    return this.#isDone;
  }

  finish(): Completion {
    return this.#isStream() ? this.#finishStream() : this.#finishDocument();
  }

  #isStream(): boolean {
    // A comment, or the fields data, event, id and retry.
    return ':deir'.includes(this.#firstCharacter);
  }

  #onEvent({ event, data }: EventSourceMessage): void {
    this.#hasEvent = true;
    if (this.#isDone || event === 'ping' || data === '') return;
    if (event === 'error') throw new ModelApiError(200, parseJson(data) ?? { error: data });
    if (data.startsWith('[DONE]')) {
      this.#isDone = true;
      return;
    }
    const json = parseJson(data);
    // Skipping a malformed event would drop part of the answer.
    if (json === undefined) throw new ModelConnectionError('INCOMPLETE_RESPONSE');
    this.#isDone = this.#assembler.pushEvent(json);
  }

  #finishStream(): Completion {
    // The last event may lack its blank line.
    this.#parser.feed('\n\n');
    if (!this.#hasEvent && /\w/.test(this.#firstCharacter)) throw createFormatError();
    const completion = this.#assembler.finish();
    if (this.#isDone || completion.finishReason) return completion;
    throw new ModelConnectionError('INCOMPLETE_RESPONSE');
  }

  #finishDocument(): Completion {
    if (this.#firstCharacter !== '{') throw createFormatError();
    const document = parseJson(this.#document);
    if (!(document instanceof Object)) throw new ModelConnectionError('INCOMPLETE_RESPONSE');
    this.#assembler.pushDocument(document);
    return this.#assembler.finish();
  }
}
