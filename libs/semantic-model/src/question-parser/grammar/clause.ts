import type { Intent } from '../intent.ts';
import type { Term, TermKind } from '../term.ts';
import { isChinese } from '../tokens.ts';

/** The terms that a pattern matched, by their kind. */
export type Match = Partial<Record<TermKind, Term>>;

export interface Context {
  intent: Intent;
  /** The topic of the clause before, which a list carries on. */
  topic?: Topic;
  /** The whole question. */
  terms: Term[];
  /** The terms on either side of the match. */
  before?: Term;
  after?: Term;
}

export type Topic = 'metric' | 'group' | 'value' | 'order' | 'other';

export interface Clause {
  /** Kinds of term in a row. `a|b` is either, and `a?` may be absent. */
  pattern: string;
  /** Absent for words that leave the topic as it was. */
  topic?: Topic;
  when?(match: Match, context: Context): unknown;
  apply?(match: Match, intent: Intent): void;
}

export const getName = (term: Term | undefined): string => term?.name ?? '';

export const isChineseTerm = (term: Term | undefined): boolean => isChinese(term?.text ?? '');

export function addUniqueName(names: string[], term: Term | undefined): void {
  if (term?.name && !names.includes(term.name)) names.push(term.name);
}

export function applyGrouping({ dimension, trend }: Match, intent: Intent): void {
  addUniqueName(intent.dimensions, dimension ?? trend);
}

export function selectMetric({ metric }: Match, intent: Intent): void {
  addUniqueName(intent.metrics, metric);
}

export function addMarkers(match: Match, intent: Intent): void {
  intent.marks.push(...Object.values(match));
}
