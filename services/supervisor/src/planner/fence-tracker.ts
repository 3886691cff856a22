/** Indentation, quote marks and list markers. */
const containerPrefix = /^(?:[\s>]|[-+*]\s|\d{1,9}[.)]\s)*/;
const openingFence = /^(?:`{3,}(?=[^`]*$)|~{3,})/;

/** Follows streamed Markdown, to tell an opening fence from a closing or an inline one. */
export class FenceTracker {
  #line = '';
  #open: { fence: string; indent: string } | undefined;
  /** A container or an HTML block may have hidden a fence, so any later fence may open a block. */
  #isAmbiguous = false;

  get isInBlock(): boolean {
    return this.#open !== undefined;
  }

  get isAtLineStart(): boolean {
    return containerPrefix.exec(this.#line)?.[0] === this.#line;
  }

  append(text: string): void {
    const [continuation, ...lines] = text.split(/[\r\n]/);
    this.#line += continuation;
    for (const line of lines) {
      this.#endLine();
      this.#line = line;
    }
  }

  /** Whether the current line closes a code block if it ends with `text`. */
  closesBlock(text: string): boolean {
    const line = (this.#line + text).trimEnd();
    if (!this.#open || this.#isAmbiguous) return false;
    const { indent, fence } = this.#open;
    return line.startsWith(indent + fence) && /^(`+|~+)$/.test(line.slice(indent.length));
  }

  #endLine(): void {
    const line = this.#line;
    const prefix = containerPrefix.exec(line)?.[0] ?? '';
    const content = line.slice(prefix.length);
    if (this.closesBlock('')) {
      this.#open = undefined;
    } else if (this.#open) {
      const { indent, fence } = this.#open;
      const leavesContainer = !line.startsWith(indent) && line.trimEnd() !== indent.trimEnd();
      this.#isAmbiguous ||= leavesContainer || content.startsWith(fence);
    } else {
      const fence = openingFence.exec(content)?.[0];
      if (fence) this.#open = { fence, indent: prefix.replace(/[^\s>]/g, ' ') };
      this.#isAmbiguous ||= /^<[a-z!?/]/i.test(content);
    }
  }
}
