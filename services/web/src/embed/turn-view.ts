import { detectLanguage } from '@tallybus/answer/detect-language';
import { formatSourcesMarkdown } from '@tallybus/answer/knowledge-citations';
import type { ChartOption } from '@tallybus/contracts/chart';
import type { EventOf, RunEvent } from '@tallybus/contracts/events';
import { createElement } from './create-element.ts';
import { renderMarkdown } from './render-markdown.ts';
import { renderResult, renderWarning } from './render-result.ts';
import type { Texts } from './texts.ts';

/** One question and its answer, built from the run's events. */
export class TurnView {
  readonly element: HTMLElement;
  readonly #question: string;
  readonly #texts: Texts;
  readonly #status: HTMLElement;
  readonly #chartDisposers: (() => void)[] = [];
  readonly #proseBlocks: { stepId: string; text: string; element: HTMLElement }[] = [];

  constructor(question: string, texts: Texts) {
    this.#question = question;
    this.#texts = texts;
    this.#status = createElement('p', { className: 'note' }, texts.working);
    const heading = createElement('p', { className: 'question' }, question);
    this.element = createElement('article', { ariaBusy: 'true' }, heading, this.#status);
  }

  async applyEvent(event: RunEvent): Promise<void> {
    switch (event.type) {
      case 'text':
        return this.#appendProse(event);
      case 'text.reset':
        for (const { stepId, element } of this.#proseBlocks) {
          if (stepId === event.stepId) element.remove();
        }
        return;
      case 'table':
        if (!event.intermediate) this.#status.before(renderResult(event.result, this.#texts));
        return;
      case 'chart':
        return this.#appendChart(event.option);
      case 'notice':
        return this.#status.before(renderWarning(event.message));
      case 'sources':
        return this.#status.before(
          renderMarkdown(formatSourcesMarkdown(event.sources, detectLanguage(this.#question))),
        );
      case 'run.finished':
        return this.#finishRun(event);
    }
  }

  finish(errorMessage?: string): void {
    if (errorMessage) {
      this.#status.before(createElement('p', { className: 'error', role: 'alert' }, errorMessage));
    }
    this.#status.remove();
    this.element.ariaBusy = 'false';
  }

  dispose(): void {
    for (const disposeChart of this.#chartDisposers) disposeChart();
    this.element.remove();
  }

  #finishRun({ status, error, numbers = [] }: EventOf<'run.finished'>): void {
    const unverified = numbers.flatMap((it) => (it.status === 'unverified' ? it.text : []));
    if (unverified.length > 0) {
      this.#status.before(renderWarning(`${this.#texts.unverified} ${unverified.join('; ')}`));
    }
    this.finish(status === 'cancelled' ? this.#texts.stopped : error?.message);
  }

  #appendProse({ stepId, delta }: EventOf<'text'>): void {
    let block = this.#proseBlocks.at(-1);
    if (block?.stepId !== stepId || block.element !== this.#status.previousSibling) {
      block = { stepId, text: '', element: createElement('div') };
      this.#proseBlocks.push(block);
      this.#status.before(block.element);
    }
    block.text += delta;
    block.element.replaceChildren(renderMarkdown(block.text));
  }

  async #appendChart(option: ChartOption): Promise<void> {
    const ariaLabel = this.#texts.chart;
    const container = createElement('div', { className: 'chart', role: 'img', ariaLabel });
    this.#status.before(container);
    try {
      const { drawChart } = await import('../results/draw-chart.ts');
      if (!container.isConnected) return;
      const scheme = container.matches(':host([theme=dark]) *') ? 'dark' : 'light';
      this.#chartDisposers.push(drawChart(container, option, scheme));
    } catch {
      container.replaceWith(renderWarning(this.#texts.chartFailed));
    }
  }
}
