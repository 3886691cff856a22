import { clauses } from './clauses.ts';
import type { Match, Topic } from './grammar/clause.ts';
import { createEmptyIntent, type Intent, ParseFailure } from './intent.ts';
import type { Term } from './term.ts';
import { findWordingMarkers } from './wording.ts';

const grammar = clauses.map((clause) => ({
  ...clause,
  slots: clause.pattern.split(' ').map((slot) => ({
    kinds: slot.replace('?', '').split('|'),
    optional: slot.endsWith('?'),
  })),
}));

type Slots = (typeof grammar)[number]['slots'];

/** Assigns each term to a clause, or returns a failure for the first unmatched term. */
export function parseIntent(inputTerms: Term[]): Intent | ParseFailure {
  const terms = removeStopWords(inputTerms);
  if (terms instanceof ParseFailure) return terms;
  const marks = findWordingMarkers(inputTerms);
  if (marks instanceof ParseFailure) return marks;
  const intent = { ...createEmptyIntent(), marks };
  if (terms[0]?.kind === 'and') intent.marks.push({ ...terms[0], kind: 'instead' });
  let topic: Topic | undefined;
  let position = 0;
  const tryClause = (clause: (typeof grammar)[number]): boolean => {
    const matchedTerms = matchSlots(clause.slots, terms, position);
    if (!matchedTerms) return false;
    const match: Match = Object.fromEntries(matchedTerms.map((term) => [term.kind, term]));
    const [before, after] = [terms[position - 1], terms[position + matchedTerms.length]];
    if (clause.when && !clause.when(match, { intent, terms, topic, before, after })) return false;
    clause.apply?.(match, intent);
    intent.claims.push(...collectClaims(matchedTerms, match));
    topic = clause.topic ?? topic;
    position += matchedTerms.length;
    return true;
  };
  while (position < terms.length) {
    if (!grammar.some(tryClause)) return createParseFailure(terms, position);
  }
  return orderPeriodsDescending(intent, terms);
}

/** "2025 vs 2026" shows 2026 against 2025, unless the question depends on which comes first. */
function orderPeriodsDescending(intent: Intent, terms: Term[]): Intent {
  const { period, baseline } = intent;
  const [start, other] = [period?.span?.start, baseline?.span?.start];
  const isDirected =
    intent.rank ||
    intent.thresholds.size > 0 ||
    terms.some(({ kind, text }) => kind === 'growth' || text === '比') ||
    /last|previous|prior|yesterday|[上去前昨]/i.test(baseline?.text ?? '');
  return start && other && start < other && !isDirected
    ? { ...intent, period: baseline, baseline: period }
    : intent;
}

/** Collected at every position, so that no clause consumes a claim unchecked. */
function collectClaims(matchedTerms: Term[], { metric }: Match): Intent['claims'] {
  return matchedTerms
    .filter(
      ({ kind }) => kind === 'unit' || kind === 'qualifier' || (kind === 'aggregate' && metric),
    )
    .map((term) => ({ term, metric: term.kind === 'qualifier' ? undefined : metric?.name }));
}

function createParseFailure(terms: Term[], position: number): ParseFailure {
  const [term, next] = terms.slice(position);
  const prefixKinds = ['by', 'or', 'versus', 'aggregate', 'most', 'comparator'];
  return new ParseFailure(term, term && prefixKinds.includes(term.kind) ? next : undefined);
}

function matchSlots(slots: Slots, terms: Term[], start: number): Term[] | undefined {
  let end = start;
  for (const { kinds, optional } of slots) {
    if (kinds.includes(terms[end]?.kind ?? '')) end += 1;
    else if (!optional) return undefined;
  }
  const matchedTerms = terms.slice(start, end);
  const directions = new Set(
    matchedTerms.filter(({ kind }) => kind === 'direction').map(({ name }) => name),
  );
  return directions.size > 1 ? undefined : matchedTerms;
}

/** Detects a preposition whose object was removed as a stop word, as in "sales for it". */
function removeStopWords(inputTerms: Term[]): Term[] | ParseFailure {
  const terms: Term[] = [];
  let pendingTerms: Term[] = [];
  for (const [index, term] of inputTerms.entries()) {
    // "多少地区" asks how many of them there are, which no metric has been named for.
    const next = inputTerms[index + 1];
    if (term.text.endsWith('多少') && next?.kind === 'dimension')
      return new ParseFailure(term, next);
    const isFiller = term.kind === 'filler' || term.kind === 'pointer';
    if (term.kind === 'preposition' || (isFiller && pendingTerms.length > 0)) {
      pendingTerms.push(term);
    } else if (!isFiller) {
      if (isMissingObject(pendingTerms, term)) return new ParseFailure(...pendingTerms);
      terms.push({ ...term, afterPreposition: pendingTerms.length > 0 });
      pendingTerms = [];
    }
  }
  return isMissingObject(pendingTerms) ? new ParseFailure(...pendingTerms) : terms;
}

function isMissingObject(pendingTerms: Term[], next?: Term): boolean {
  const phrase = pendingTerms.map(({ text }) => text.toLowerCase()).join(' ');
  if (/\b(for|of|in|from|at) (it|my|me|you|them)$/.test(phrase)) return !/for me$/.test(phrase);
  return pendingTerms.at(-1)?.kind === 'preposition' && (!next || next.kind === 'pause');
}
