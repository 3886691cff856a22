import { escapeMarkdown, formatChartMarkdown } from '@tallybus/answer/markdown';
import type { EventOf } from '@tallybus/contracts/events';
import { z } from 'zod';
import type { ChartLinker } from './chart-links.ts';

export const chartFormatSchema = z
  .enum(['both', 'image', 'echarts'])
  .default('both')
  .describe('Whether a chart is a Markdown image, an `echarts` code block, or both');

/** Adds Markdown images to an answer's `echarts` blocks, which chat apps do not draw. */
export class ChartImages {
  readonly #format: z.output<typeof chartFormatSchema>;
  readonly #createLink: ChartLinker;
  readonly #replacements = new Map<string, string>();

  constructor(format: z.output<typeof chartFormatSchema>, createLink: ChartLinker) {
    this.#format = format;
    this.#createLink = createLink;
  }

  addChart(chart: EventOf<'chart'>): void {
    if (this.#format === 'echarts') return;
    const block = formatChartMarkdown(chart.option);
    const image = `![${escapeMarkdown(chart.spec.title ?? 'Chart')}](${this.#createLink(chart)})`;
    this.#replacements.set(block, this.#format === 'image' ? image : `${image}\n\n${block}`);
  }

  /** A block that a model wrote is no chart of the run, and so gets no image. */
  insertImages(markdown: string): string {
    return markdown.replace(/```echarts\n[^\n]*\n```/g, (it) => this.#replacements.get(it) ?? it);
  }
}

/** A chart's URL grants access to it, so it must not reach a model with the earlier turns. */
export function removeChartUrls(markdown: string): string {
  return markdown.replace(/\]\(http[^\s()]*\/v1\/charts\/[\w.-]+\)/g, ']()');
}
