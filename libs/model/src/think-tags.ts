export interface TextListener {
  onText(delta: string): void;
  onReasoning(delta: string): void;
}

const closingTags = new Map([
  ['<think>', '</think>'],
  ['<thinking>', '</thinking>'],
  ['<thought>', '</thought>'],
]);
const openingTags = [...closingTags.keys()];

/**
 * Parts reasoning in think tags from the answer, wherever the chunks break. A tag counts only
 * before the answer begins, so an answer may quote one. Space before the answer is dropped.
 */
export class ThinkTagSplitter {
  private held = '';
  private closingTag: string | undefined;
  private answering = false;
  private readonly listener: TextListener;

  constructor(listener: TextListener) {
    this.listener = listener;
  }

  push(delta: string): void {
    if (this.answering) {
      this.listener.onText(delta);
      return;
    }
    const text = this.held + delta;
    this.held = '';
    let rest: string | undefined = text;
    while (rest) {
      rest = this.closingTag ? this.readThought(rest, this.closingTag) : this.readStart(rest);
    }
  }

  end(): void {
    if (!this.held) return;
    if (this.closingTag) this.listener.onReasoning(this.held);
    else this.listener.onText(this.held);
  }

  /** Returns what follows an opening tag. */
  private readStart(text: string): string | undefined {
    const start = text.trimStart();
    const tag = openingTags.find((opening) => start.startsWith(opening));
    if (tag) {
      this.closingTag = closingTags.get(tag);
      return start.slice(tag.length);
    }
    if (openingTags.some((opening) => opening.startsWith(start))) {
      this.held = start;
    } else {
      this.answering = true;
      this.listener.onText(start);
    }
    return undefined;
  }

  /** Returns what follows the closing tag. */
  private readThought(text: string, closingTag: string): string | undefined {
    const closesAt = text.indexOf(closingTag);
    const thoughtEnd = closesAt >= 0 ? closesAt : startOfPartialTag(text, closingTag);
    if (thoughtEnd > 0) this.listener.onReasoning(text.slice(0, thoughtEnd));
    if (closesAt < 0) {
      this.held = text.slice(thoughtEnd);
      return undefined;
    }
    this.closingTag = undefined;
    return text.slice(closesAt + closingTag.length);
  }
}

function startOfPartialTag(text: string, tag: string): number {
  const start = text.lastIndexOf('<');
  return start >= 0 && tag.startsWith(text.slice(start)) ? start : text.length;
}
