import { isContactValue } from '../../catalog/sensitive-columns.ts';
import type { ColumnIndex, ScoredValue } from './column-index.ts';
import type { ParsedQuestion, Span } from './parse-question.ts';
import { getSpanText } from './score-value.ts';

export type Candidate<Owner> = Owner & { words: string; value: string };

const maxMatches = 12;
const maxMatchesPerSpan = 5;

/** The best values for each part of the question, across the columns in `owners`. */
export function selectMatches<Owner extends { index: ColumnIndex }>(
  question: ParsedQuestion,
  owners: Owner[],
): Candidate<Owner>[] {
  const scored = owners
    .flatMap((owner) => owner.index.search(question).map((match) => ({ owner, ...match })))
    .sort((a, b) => b.score - a.score || getLength(b) - getLength(a));
  const selected: typeof scored = [];
  for (const match of scored) {
    if (selected.length === maxMatches) break;
    if (/\p{Cc}/u.test(match.value.trim()) || isContactValue(match.value)) continue;
    const covering = selected.filter((other) => containsSpan(other, match));
    if (covering.length >= maxMatchesPerSpan) continue;
    if (!covering.some((other) => isBetterMatch(other, match))) selected.push(match);
  }
  // A word that matches as part of a longer name is no typo for something else.
  const isOverruled = (match: ScoredValue): boolean =>
    match.score < 1 &&
    selected.some((other) => containsSpan(other, match) && getLength(other) > getLength(match));
  return selected
    .filter((match) => !isOverruled(match))
    .map(({ owner, value, ...span }) => ({
      ...owner,
      words: getSpanText(question, span),
      value,
    }));
}

/** Partial matches of the same words are alternatives, whatever share of each value they cover. */
function isBetterMatch(other: ScoredValue, match: ScoredValue): boolean {
  return getLength(other) > getLength(match) || (other.score > 0.8 && other.score > match.score);
}

function containsSpan(outer: Span, inner: Span): boolean {
  return outer.first <= inner.first && outer.last >= inner.last;
}

function getLength({ first, last }: Span): number {
  return last - first + 1;
}
