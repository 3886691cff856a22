import type { ChartSpec } from './chart.ts';
import type { ErrorCode } from './errors.ts';
import type { ProseNumber } from './prose-numbers.ts';

/** A piece of an answer. Unlike the answer's Markdown, it names a result and does not copy it. */
export type AnswerPart =
  | { type: 'text'; stepId: string; text: string; numbers?: ProseNumber[] }
  | { type: 'result'; resultId: string; rowCount?: number; spec?: ChartSpec }
  | { type: 'notice'; code: ErrorCode; message: string }
  | { type: 'sources'; documents: string[] };
