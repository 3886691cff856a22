import type { DateTime } from 'luxon';
import type { BoundReport } from '../bound-report.ts';
import { toDateRange } from '../calendar.ts';
import { type Intent, ParseFailure } from './intent.ts';
import { parseIntent } from './parse.ts';
import { splitIntoPhrases } from './phrases.ts';
import { getMark, type ReadRequest } from './read-request.ts';
import { isStopWord, type Term } from './term.ts';
import { toRequest } from './to-request.ts';
import { normalize } from './tokens.ts';
import type { Vocabulary } from './vocabulary.ts';

export const maxQuestionLength = 400;
const maxInterpretations = 512;

export interface ParseContext {
  report: BoundReport;
  words: Vocabulary[];
  today: DateTime;
  /** The last request, if it was to this report. */
  previous?: ReadRequest;
}

export interface RejectedQuestion {
  /** `unknown` words are in no vocabulary; `misplaced` ones are, but do not fit this question. */
  fault: 'unknown' | 'misplaced' | 'ambiguous' | 'incomplete' | 'long' | 'reports';
  words: string[];
  /** For an ambiguous phrase, the fields that it could belong to. */
  fields?: string[];
}

export type ParseResult = { request: ReadRequest; followsUp: boolean } | RejectedQuestion;

/** Parses every interpretation, and succeeds only if all valid ones give the same request. */
export function parseQuestion(question: string, readable: ParseContext): ParseResult {
  const text = normalize(question);
  const standalone = parseNormalizedQuestion(text, { ...readable, previous: undefined });
  const isSelfContained = 'request' in standalone && !standalone.followsUp;
  return isSelfContained || !readable.previous
    ? standalone
    : parseNormalizedQuestion(text, readable);
}

function parseNormalizedQuestion(
  text: string,
  { report, words, today, previous }: ParseContext,
): ParseResult {
  const { start, end } = toDateRange(previous?.period);
  const year = start?.year === end?.minus({ days: 1 }).year ? start?.year : undefined;
  const phrases = splitIntoPhrases(text, words, { today, year });
  const unknown = findUnknownWords(phrases);
  if (unknown.length > 0) return { fault: 'unknown', words: unknown };
  if (phrases.every((terms) => terms.every(isStopWord))) return { fault: 'incomplete', words: [] };
  if (phrases.reduce((count, { length }) => count * length, 1) > maxInterpretations) {
    return { fault: 'long', words: [] };
  }
  const readings = new Map<string, { terms: Term[]; reading: ParseResult }>();
  let firstFailure: ParseFailure | undefined;
  for (const terms of listInterpretations(phrases)) {
    const reading = parseInterpretation(terms, report, previous);
    if (reading instanceof ParseFailure) firstFailure ??= reading;
    else readings.set(JSON.stringify(reading.request), { terms, reading });
  }
  const [one, other] = readings.values();
  if (one && other) {
    const differing = one.terms.filter((term, index) => term !== other.terms[index]);
    const termIndex = one.terms.indexOf(differing[0] as Term);
    const fields = new Set(
      [...readings.values()].flatMap(({ terms }) => terms[termIndex]?.name ?? []),
    );
    return { fault: 'ambiguous', words: differing.map((term) => term.text), fields: [...fields] };
  }
  const misplaced = firstFailure?.words.filter(Boolean) ?? [];
  return (
    one?.reading ?? { fault: misplaced.length > 0 ? 'misplaced' : 'incomplete', words: misplaced }
  );
}

function parseInterpretation(
  terms: Term[],
  report: BoundReport,
  previous: ReadRequest | undefined,
): Exclude<ParseResult, RejectedQuestion> | ParseFailure {
  const intent = parseIntent(terms);
  if (intent instanceof ParseFailure) return intent;
  try {
    const followsUp = previous !== undefined || dependsOnPreviousRequest(intent);
    return { request: toRequest(intent, report, previous), followsUp };
  } catch (error) {
    if (error instanceof ParseFailure) return error;
    throw error;
  }
}

function dependsOnPreviousRequest(intent: Intent): boolean {
  const marked = getMark(intent, 'instead') ?? getMark(intent, 'also');
  return marked !== undefined || (intent.metrics.length === 0 && intent.dimensions.length === 0);
}

function listInterpretations(phrases: Term[][]): Term[][] {
  return phrases.reduce<Term[][]>(
    (starts, terms) => starts.flatMap((start) => terms.map((term) => [...start, term])),
    [[]],
  );
}

/** Chinese has no spaces, so unknown characters in a row are shown as one word. */
function findUnknownWords(phrases: Term[][]): string[] {
  const marked = phrases.map(([term]) => (term?.kind === 'unknown' ? term.text : '\n'));
  const runs = marked.join(' ').replace(/(?<=\p{Script=Han}) (?=\p{Script=Han})/gu, '');
  return [...new Set(runs.split('\n').map((run) => run.trim()))].filter(Boolean);
}
