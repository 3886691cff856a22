import type { RunEvent } from '@tallybus/contracts/events';
import type { Language } from '@tallybus/contracts/language';
import { formatSourcesMarkdown } from './knowledge-citations.ts';
import { escapeMarkdown, formatChartMarkdown, formatResultMarkdown } from './markdown.ts';

interface Block {
  /** Set for a step's prose, which may grow or be withdrawn. */
  stepId?: string;
  markdown: string;
}

const restarted = {
  en: '*(The reply above was interrupted, and starts again.)*',
  zh: '*（以上回复已中断，下面重新开始。）*',
};

/** An answer is stored by one statement, which must fit the server's `max_allowed_packet`. */
const maxChartLength = 2_000_000;

const chartOmittedNotice = {
  en: '*(The chart is too large to include in this text.)*',
  zh: '*（图表过大，未包含在此文本中。）*',
};

/** Turns a run's events into its answer in Markdown, for storing or for streaming as text. */
export class AnswerText {
  readonly #language: Language;
  #blocks: Block[] = [];
  #hasOutput = false;
  #remainingChartLength = maxChartLength;

  constructor(language: Language) {
    this.#language = language;
  }

  get content(): string {
    return this.#blocks.map(({ markdown }) => markdown).join('\n\n');
  }

  /** Returns what a client that can only append should add, which may be nothing. */
  add(event: RunEvent): string {
    switch (event.type) {
      case 'text':
        return this.#addProse(event.stepId, event.delta);
      case 'text.reset':
        this.#blocks = this.#blocks.filter(({ stepId: proseOf }) => proseOf !== event.stepId);
        return this.#formatParagraph(restarted[this.#language]);
      case 'table':
        if (event.intermediate) return '';
        return this.#addBlock({ markdown: formatResultMarkdown(event.result, this.#language) });
      case 'chart':
        return this.#addChart(formatChartMarkdown(event.option));
      case 'sources':
        return this.#addBlock({ markdown: formatSourcesMarkdown(event.sources, this.#language) });
      case 'notice':
        return this.#addBlock({ markdown: `> ${escapeMarkdown(event.message)}` });
      default:
        return '';
    }
  }

  /** Appends `message` to an incomplete answer, so that it is not read as complete. */
  addFailure(message: string): string {
    return this.#addBlock({ markdown: `**${escapeMarkdown(message)}**` });
  }

  #addProse(stepId: string, delta: string): string {
    const last = this.#blocks.at(-1);
    if (last?.stepId !== stepId) return this.#addBlock({ stepId: stepId, markdown: delta });
    last.markdown += delta;
    return delta;
  }

  #addChart(markdown: string): string {
    if (markdown.length > this.#remainingChartLength) {
      return this.#addBlock({ markdown: chartOmittedNotice[this.#language] });
    }
    this.#remainingChartLength -= markdown.length;
    return this.#addBlock({ markdown });
  }

  #addBlock(block: Block): string {
    this.#blocks.push(block);
    return this.#formatParagraph(block.markdown);
  }

  #formatParagraph(markdown: string): string {
    const separator = this.#hasOutput ? '\n\n' : '';
    this.#hasOutput = true;
    return separator + markdown;
  }
}
