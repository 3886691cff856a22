import type { ReportRequest } from '@tallybus/contracts/report-request';
import type { Intent } from './intent.ts';
import type { Term, TermKind } from './term.ts';

/** A request as the reader writes it: with lists, and with dates in place of words. */
export interface ReadRequest extends Omit<ReportRequest, 'period'> {
  metrics: string[];
  dimensions: string[];
  period?: Exclude<ReportRequest['period'], string>;
}

export function getMark({ marks }: Intent, kind: TermKind): Term | undefined {
  return marks.find((mark) => mark.kind === kind);
}
