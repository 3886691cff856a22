import type { Condition } from '@tallybus/contracts/report-definition';
import type { Term } from './term.ts';

export type Direction = 'asc' | 'desc';

/** The parsed clauses of one question, before request-level validation. */
export interface Intent {
  metrics: string[];
  dimensions: string[];
  /** Dimensions named only to lift their filter: "all regions". */
  unfiltered: string[];
  values: Map<string, string[]>;
  thresholds: Map<string, Condition>;
  period?: Term;
  /** What the period is compared with. */
  baseline?: Term;
  /** `by` is a field, or `#name` or `#time` for the dimension of that sort. */
  order: { by: string; direction?: Direction }[];
  /** A sort direction without a sort field. */
  direction?: Term;
  /** The dimension that "top", "which" or "with the most" picks from. */
  picked?: { count?: number; plural: boolean };
  rank?: Term;
  /** Terms that must turn out to be true of the metrics, or of the request as a whole. */
  claims: { term: Term; metric?: string }[];
  chart?: string;
  /** Markers that modify the whole question, such as "instead" and "trend". */
  marks: Term[];
}

export function createEmptyIntent(): Intent {
  return {
    metrics: [],
    dimensions: [],
    unfiltered: [],
    values: new Map(),
    thresholds: new Map(),
    order: [],
    claims: [],
    marks: [],
  };
}

/** A rejected interpretation. `words` holds the text of the unmatched terms. */
export class ParseFailure {
  readonly words: string[];

  constructor(...terms: (Pick<Term, 'text'> | undefined)[]) {
    this.words = terms.flatMap((term) => term?.text ?? []);
  }
}
