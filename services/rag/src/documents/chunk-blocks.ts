import type { Block } from './block.ts';
import { getTail, splitText } from './split-text.ts';
import { tidy } from './tidy.ts';
import { unreadable } from './unreadable.ts';

export interface Chunking {
  /** The most characters in a chunk. */
  size: number;
  /** How much of the prose before a cut the next chunk repeats. */
  overlap: number;
  /** Ends a chunk wherever it occurs. */
  separator?: string;
}

export interface Chunk {
  content: string;
  page: number | null;
  section: string | null;
}

const maxChunks = 50_000;
const maxHeadingLength = 80;

/** Fills chunks with whole paragraphs, sentences and rows. None crosses a heading or a page. */
export function chunkBlocks(blocks: Block[], chunking: Chunking): Chunk[] {
  const { separator } = chunking;
  const packer = new Packer(chunking);
  for (const block of blocks) {
    const text = tidy(block.text);
    const parts = separator ? text.split(separator) : [text];
    for (const [at, part] of parts.entries()) {
      if (at > 0) packer.cut();
      if (part.trim()) packer.add({ ...block, text: part.trim() });
    }
    if (separator && '\n\n'.includes(separator)) packer.cut();
  }
  packer.cut();
  return packer.chunks;
}

class Packer {
  readonly chunks: Chunk[] = [];
  readonly #chunking: Chunking;
  #headings: { level: number; text: string }[] = [];
  #content = '';
  #last: Block | undefined;

  constructor(chunking: Chunking) {
    this.#chunking = chunking;
  }

  add(block: Block): void {
    const { size, overlap } = this.#chunking;
    if (this.#startsAfresh(block)) this.cut();
    if (block.kind === 'heading') {
      const above = this.#headings.filter(({ level }) => level < block.level);
      const [text = ''] = splitText(block.text, maxHeadingLength);
      this.#headings = [...above, { level: block.level, text: text.trim() }];
    }
    const header = block.kind === 'row' ? block.header : undefined;
    if (this.#content) this.#content += header ? '\n' : '\n\n';
    this.#last = block;

    for (const piece of splitText(block.text, size)) {
      if (this.#content.length + piece.length > size) {
        const room = size - piece.length;
        const repeated = block.kind === 'prose' ? Math.min(overlap, room) : 0;
        const tail = getTail(this.#content, repeated);
        this.cut();
        this.#content = tail;
      }
      const headerFits = header && header.length < Math.min(size / 2, size - piece.length);
      if (!this.#content && headerFits) this.#content = `${header}\n`;
      this.#content += piece;
    }
  }

  cut(): void {
    const content = this.#content.trim();
    this.#content = '';
    if (!content) return;
    if (this.chunks.length === maxChunks) {
      throw unreadable(`The file makes more than ${maxChunks} chunks. Split it into several.`);
    }
    const section = this.#headings.map(({ text }) => text).join(' › ') || null;
    this.chunks.push({ content, page: this.#last?.page ?? null, section });
  }

  /** A heading stays with the subheading that follows it. */
  #startsAfresh(block: Block): boolean {
    const last = this.#last;
    if (block.kind !== 'heading') return block.page !== last?.page;
    return last?.kind !== 'heading' || last.level >= block.level;
  }
}
