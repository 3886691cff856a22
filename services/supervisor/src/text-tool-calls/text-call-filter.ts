import { randomBytes } from 'node:crypto';
import type { ChatReply, ChatTool } from '@tallybus/model/messages';
import { callStartPattern, parseTextCalls } from './parse-text-calls.ts';

/** Matches an end of the text that further deltas could turn into a `callStartPattern` match. */
const partialStartPattern =
  /(?:`{1,3}\w{0,12}\s{0,20})?(?:<[\w|｜▁]{0,20}|\[[A-Z_]{1,10}|(?:\[\s{0,20})?(?:\{\s{0,20}(?:["']\w{0,12})?)?)$/;
const maxPartialStartLength = 100;

/** Withholds a tool call that a model writes as text, since some clients cannot withdraw text. */
export class TextCallFilter {
  readonly #toolNames: string[];
  readonly #write: (delta: string) => void;
  #buffer = '';
  #hasCallStart = false;

  constructor(tools: ChatTool[], write: (delta: string) => void) {
    this.#toolNames = tools.map(({ name }) => name);
    this.#write = write;
  }

  write(delta: string): void {
    this.#buffer += delta;
    if (this.#hasCallStart) return;
    const startIndex = this.#toolNames.length > 0 ? this.#buffer.search(callStartPattern) : -1;
    this.#hasCallStart = startIndex !== -1;
    this.#flush(this.#hasCallStart ? startIndex : this.#findPartialStart());
  }

  reset(): void {
    this.#buffer = '';
    this.#hasCallStart = false;
  }

  /** Returns `reply` with the calls in its text as tool calls, or undefined if they are malformed. */
  resolveReply(reply: ChatReply): ChatReply | undefined {
    const startIndex = this.#toolNames.length > 0 ? reply.text.search(callStartPattern) : -1;
    const calls =
      startIndex === -1 ? 'prose' : parseTextCalls(reply.text.slice(startIndex), this.#toolNames);
    if (calls === 'prose') {
      this.#flush(this.#buffer.length);
      return reply;
    }
    // Some servers parse a call and also leave it in the text.
    if (reply.toolCalls.length > 0) return reply;
    if (calls === 'malformed') return undefined;
    const text = reply.text.slice(0, startIndex).trim();
    // Mistral's templates accept only ids of nine alphanumeric characters.
    const toolCalls = calls.map((call) => ({ id: `t${randomBytes(4).toString('hex')}`, ...call }));
    return { ...reply, text, toolCalls, message: { role: 'assistant', content: text, toolCalls } };
  }

  #findPartialStart(): number {
    if (this.#toolNames.length === 0) return this.#buffer.length;
    const offset = Math.max(0, this.#buffer.length - maxPartialStartLength);
    return offset + this.#buffer.slice(offset).search(partialStartPattern);
  }

  #flush(length: number): void {
    if (length > 0) this.#write(this.#buffer.slice(0, length));
    this.#buffer = this.#buffer.slice(length);
  }
}
