import { ParseFailure } from './intent.ts';
import type { Term, TermKind } from './term.ts';

const hasKind = (term: Term | undefined, ...kinds: TermKind[]): boolean =>
  term !== undefined && kinds.includes(term.kind);

const matchesText = (term: Term | undefined, words: RegExp): boolean =>
  words.test(term?.text ?? '');

/** Extracts question-level markers from function words before they are removed. */
export function findWordingMarkers(inputTerms: Term[]): Term[] | ParseFailure {
  const failure = detectUnnamedMember(inputTerms) ?? detectSecondQuestion(inputTerms);
  if (failure) return failure;
  const [first] = inputTerms;
  const isFollowUp =
    matchesText(first, /^now$/i) && !inputTerms.some((term) => hasKind(term, 'period'));
  const pointers = inputTerms.filter(
    (term, index) =>
      term.kind === 'pointer' && !hasLocalAntecedent(term, inputTerms.slice(0, index)),
  );
  return first && isFollowUp ? [{ ...first, kind: 'instead' }, ...pointers] : pointers;
}

/** "Regions and their sales", "sales, and draw it", "orders that were paid". */
function hasLocalAntecedent(pointer: Term, before: Term[]): boolean {
  if (before.some((term) => hasKind(term, 'dimension', 'value'))) return true;
  if (matchesText(pointer, /^that$/i) && hasKind(before.at(-1), 'metric')) return true;
  const metric = before.findIndex((term) => hasKind(term, 'metric'));
  return metric >= 0 && before.slice(metric).some((term) => hasKind(term, 'and', 'comma', 'pause'));
}

/** "That region" and "the day's sales" mean one of them, and do not say which. */
function detectUnnamedMember(inputTerms: Term[]): ParseFailure | undefined {
  for (const [index, term] of inputTerms.entries()) {
    if (term.kind !== 'dimension') continue;
    const [before, after] = [inputTerms[index - 1], inputTerms[index + 1]];
    const isPossessive =
      !term.plural && matchesText(before, /^(the|an?|一个)$/i) && matchesText(after, /^('s|的)$/i);
    if (isPossessive || matchesText(before, /^(this|that|these|those)$/i))
      return new ParseFailure(before, term);
  }
  return undefined;
}

/** In "sales by region and orders by month", each metric has groups or filters of its own. */
function detectSecondQuestion(inputTerms: Term[]): ParseFailure | undefined {
  const isGroupOrFilter = (term: Term): boolean =>
    hasKind(term, 'dimension', 'value', 'trend', 'period');
  const first = inputTerms.findIndex((term) => hasKind(term, 'metric'));
  const narrowed = inputTerms.findIndex((term, index) => index > first && isGroupOrFilter(term));
  if (first < 0 || narrowed < 0) return undefined;
  const terms = inputTerms.slice(narrowed).filter((term) => !hasKind(term, 'filler', 'aggregate'));
  const second = terms.findIndex(
    (term, index) => hasKind(term, 'metric') && hasKind(terms[index - 1], 'and', 'comma', 'pause'),
  );
  const rest = second < 0 ? [] : terms.slice(second + 1);
  const sorts = hasKind(rest[0], 'direction', 'sort');
  return !sorts && rest.some(isGroupOrFilter) ? new ParseFailure(terms[second]) : undefined;
}
