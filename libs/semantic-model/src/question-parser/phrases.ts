import { matchAt } from './named-ranges.ts';
import { parseNumber, smallNumber } from './numbers.ts';
import { type Clock, matchPeriod } from './periods.ts';
import { isStopWord, type Meaning, type Term } from './term.ts';
import { type Token, tokenize } from './tokens.ts';
import { commonWords, type Vocabulary } from './vocabulary.ts';

const number = new RegExp(String.raw`\d[\d,]*\d(?:\.\d+)?|\d(?:\.\d+)?|${smallNumber}`, 'iy');

/** "Tracks were sold" is still "tracks sold". */
const auxiliaries = new Set(['is', 'are', 'was', 'were', 'have', 'has', 'been', 'did', 'we']);

interface Candidate {
  meaning: Meaning;
  end: number;
}

const isFunctionWord = ({ kind }: Meaning): boolean =>
  ['filler', 'pointer', 'unknown'].includes(kind);

/** "Show US revenue" and "IT spend" name something, unless the whole question is in capitals. */
function hasAcronym(sourceText: string, question: string): boolean {
  const isAllUppercase = question === question.toUpperCase() && /[A-Z] [A-Z]/.test(question);
  return !isAllUppercase && /\b(?!OK)[A-Z]{2}\b/.test(sourceText);
}

/** Splits `text` by longest match, and returns the candidate terms of each phrase. */
export function splitIntoPhrases(text: string, words: Vocabulary[], clock: Clock): Term[][] {
  const tokens = tokenize(text);
  const ends = new Set(tokens.map(({ end }) => end));
  const phrases: Term[][] = [];
  let position = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.start < position) continue;
    const candidates = [
      ...[...words, commonWords].flatMap((one) => matchKnownPhrases(one, tokens, index)),
      ...matchPeriodsAndNumbers(text, token, clock),
    ].filter(
      ({ meaning, end }) =>
        ends.has(end) &&
        !(isFunctionWord(meaning) && hasAcronym(text.slice(token.start, end), text)),
    );
    position = Math.max(token.end, ...candidates.map(({ end }) => end));
    const sourceText = text.slice(token.start, position);
    const meanings = candidates.filter(({ end }) => end === position).map((one) => one.meaning);
    const preferredMeanings = disambiguateMeanings(
      meanings,
      sourceText,
      index > 0 && text !== text.toUpperCase(),
    );
    // "!East" negates, where "Thanks! East" does not.
    const negates =
      sourceText === '!' && /\S/.test(text[position] ?? '') && text[token.start - 1] === ' ';
    const kept =
      preferredMeanings.length > 0 && !negates ? preferredMeanings : [{ kind: 'unknown' as const }];
    phrases.push(kept.map((meaning) => ({ ...meaning, text: sourceText })));
  }
  return phrases;
}

function matchKnownPhrases(words: Vocabulary, tokens: Token[], first: number): Candidate[] {
  const candidates: Candidate[] = [];
  let key = '';
  for (const token of tokens.slice(first)) {
    const longer = key ? `${key} ${token.key}` : token.key;
    const isKnown = words.hasPrefix(longer) || words.getMeanings(longer).length > 0;
    if (key && !isKnown && words !== commonWords && auxiliaries.has(token.key)) continue;
    key = longer;
    for (const meaning of words.getMeanings(key)) candidates.push({ meaning, end: token.end });
    if (!words.hasPrefix(key)) break;
  }
  return candidates;
}

function matchPeriodsAndNumbers(text: string, { start }: Token, clock: Clock): Candidate[] {
  const period = matchPeriod(text, start, clock);
  const digits = matchAt(number, text, start)?.[0];
  const candidates: Candidate[] = [];
  if (period) candidates.push({ meaning: { kind: 'period', span: period.value }, end: period.end });
  if (digits) {
    const meaning: Meaning = { kind: 'number', value: parseNumber(digits) };
    candidates.push({ meaning, end: start + digits.length });
  }
  return candidates;
}

/**
 * Disambiguates by letter case. A value that is also an ordinary word, such as the
 * department IT, counts only when it is written as it is stored.
 */
function disambiguateMeanings(
  meanings: Meaning[],
  sourceText: string,
  caseMatters: boolean,
): Meaning[] {
  const values = meanings.filter(({ kind }) => kind === 'value');
  const others = meanings.filter(({ kind }) => kind !== 'value');
  const exact = values.filter(({ value }) => value === sourceText);
  if (others.length === 0) return exact.length > 0 ? exact : values;
  const isCapitalized = caseMatters && sourceText !== sourceText.toLowerCase();
  if (isCapitalized && values.length > 0 && others.every(isStopWord)) return values;
  // A report's terms take precedence over filler words, and its unit over other currencies.
  const own = others.some(({ kind }) => kind === 'metric' || kind === 'dimension');
  const ownUnit = others.some(({ metrics }) => metrics?.length);
  const hasLowerPrecedence = ({ kind, metrics }: Meaning): boolean =>
    ((own || ownUnit || exact.length > 0) && (kind === 'filler' || kind === 'pointer')) ||
    (ownUnit && metrics?.length === 0);
  return [...others.filter((meaning) => !hasLowerPrecedence(meaning)), ...exact];
}
