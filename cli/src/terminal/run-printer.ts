import { formatPassageLocation } from '@tallybus/answer/knowledge-citations';
import { listResultNotices } from '@tallybus/answer/result-predicates';
import type { TallybusClient } from '@tallybus/client/client';
import type { EventOf, RunEvent } from '@tallybus/contracts/events';
import type { ReportData } from '@tallybus/contracts/report-data';
import { barChartLines } from './bar-chart.ts';
import { type Paint, painterFor } from './paint.ts';
import { printable, printableLine } from './printable.ts';
import { tableLines } from './table.ts';

interface Output {
  write(text: string): unknown;
  columns?: number;
  isTTY?: boolean;
}

const noticePrefixes = { warning: 'Warning', not_run: 'Not checked', note: 'Note' };

/** Shows a run to a person, event by event. */
export class RunPrinter {
  readonly #output: Output;
  readonly #client: Pick<TallybusClient, 'call'>;
  readonly #paint: Paint;
  readonly #results = new Map<string, ReportData>();
  #last: 'nothing' | 'step' | 'block' | 'prose' = 'nothing';

  constructor(output: Output, client: Pick<TallybusClient, 'call'>) {
    this.#output = output;
    this.#client = client;
    this.#paint = painterFor(output);
  }

  async print(event: RunEvent): Promise<void> {
    const paint = this.#paint;
    switch (event.type) {
      case 'step.started':
        return this.#block([paint('dim', `▸ ${printableLine(event.agent)}`)], 'step');
      case 'step.finished':
        if (event.error) this.#block([paint('yellow', printable(event.error.message))]);
        return;
      case 'text':
        if (this.#last !== 'prose') this.#begin('prose');
        this.#output.write(printable(event.delta));
        return;
      case 'text.reset':
        return this.#block([paint('yellow', 'The reply above was interrupted, and starts again.')]);
      case 'table':
        return this.#table(event);
      case 'chart':
        return this.#chart(event);
      case 'notice':
        return this.#block([paint('yellow', printable(event.message))]);
      case 'sources':
        return this.#sources(event);
      case 'run.finished':
        if (this.#last === 'prose') this.#output.write('\n');
        return;
    }
  }

  #table({ result, intermediate }: EventOf<'table'>): void {
    const paint = this.#paint;
    const { id, rows, rowCount, truncated, supplied, reading, sql } = result;
    this.#results.set(id, result);
    if (intermediate) {
      this.#block([paint('dim', `Looked at: ${printableLine(sql)}`)], 'step');
      return;
    }
    const notes = [
      rows.length < rowCount && `Showing the first ${rows.length} of ${rowCount} rows.`,
      truncated && paint('yellow', `Truncated: the query has more than these ${rowCount} rows.`),
      supplied && 'Supplied data, not the result of a query.',
      reading && printable(reading),
    ].filter((note) => typeof note === 'string');
    const notices = listResultNotices(result).map(({ level, message }) => {
      const line = `${noticePrefixes[level]}: ${printableLine(message)}`;
      return level === 'warning' ? paint('yellow', line) : line;
    });
    if (notices.length > 0) this.#block(notices);
    this.#block(rowCount === 0 ? ['No rows.'] : tableLines(result, paint));
    if (notes.length > 0) this.#block(notes);
    if (sql) this.#block([paint('dim', printable(sql))]);
  }

  async #chart({ resultId, spec }: EventOf<'chart'>): Promise<void> {
    // A follow-up may chart the result of an earlier run.
    const result =
      this.#results.get(resultId) ??
      (await this.#client.call<ReportData>('GET', `/agent/result/${resultId}`));
    const width = this.#output.columns || 80;
    this.#block(barChartLines(spec, result, { width, paint: this.#paint }));
  }

  #sources({ sources }: EventOf<'sources'>): void {
    const lines = sources
      .filter(({ cited }) => cited)
      .map((source) => printableLine(`[${source.number}] ${formatPassageLocation(source, 'en')}`));
    if (lines.length > 0) this.#block(lines);
  }

  #block(lines: string[], kind: 'step' | 'block' = 'block'): void {
    this.#begin(kind);
    this.#output.write(`${lines.join('\n')}\n`);
  }

  /** Leaves a blank line between parts, but not under a step's name. */
  #begin(kind: 'step' | 'block' | 'prose'): void {
    this.#output.write({ nothing: '', step: '', block: '\n', prose: '\n\n' }[this.#last]);
    this.#last = kind;
  }
}
