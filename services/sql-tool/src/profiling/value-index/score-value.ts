import type { ParsedQuestion, QuestionToken, Span } from './parse-question.ts';
import { getTerm, isOneEditApart, joinTokens, type Token, tokenize } from './tokenize.ts';

export interface ScoredSpan extends Span {
  /** 1 for the whole value, 0.9 for the whole value with typos, and below 0.8 for a part of it. */
  score: number;
}

interface TokenMatch {
  valueIndex: number;
  isTypo: boolean;
}

/** Scores `value`, whose hash equals that of the phrase at `span`. */
export function scoreExactMatch(
  question: ParsedQuestion,
  span: Span & { joined: string },
  value: string,
  isCategory: boolean,
): ScoredSpan | undefined {
  const { first, last, joined } = span;
  if (joinTokens(tokenize(value)) !== joined) return undefined;
  const tokens = question.tokens.slice(first, last + 1);
  const words = getSpanText(question, span);
  const isShortCode = joined.length <= 2 && tokens[0]?.kind !== 'han';
  if (isShortCode && (words !== value.trim() || !/^\p{Lu}./u.test(words))) return undefined;
  // A bare number is usually a count or a year.
  if (joined.length < 2 || /^((19|20)\d\d|\d{1,2})$/.test(joined)) return undefined;
  const isMeaningful = tokens.some(
    ({ isCommon, isStopWord, isEmphasized }) =>
      !isCommon || isEmphasized || (isCategory && !isStopWord),
  );
  return isMeaningful ? { first, last, score: 1 } : undefined;
}

/** Finds the run of question tokens that best matches `value` with typos, or a part of it. */
export function scoreLooseMatch({ tokens }: ParsedQuestion, value: string): ScoredSpan | undefined {
  const valueTokens = tokenize(value);
  const matches = tokens.map((_, index) => matchToken(tokens, index, valueTokens));
  let best: ScoredSpan | undefined;
  for (let first = 0; first < tokens.length; first++) {
    if (!matches[first] || tokens[first]?.isStopWord) continue;
    const run = new Map<number, QuestionToken & TokenMatch>();
    for (let last = first; last < tokens.length; last++) {
      const [token, match] = [tokens[last] as QuestionToken, matches[last]];
      if (token.isStopWord) continue;
      if (!match || run.has(match.valueIndex)) break;
      run.set(match.valueIndex, { ...token, ...match });
      const score = scoreRun(run, valueTokens);
      if (score > (best?.score ?? 0)) best = { first, last, score };
    }
  }
  return best;
}

export function getSpanText({ text, tokens }: ParsedQuestion, { first, last }: Span): string {
  return text.slice(tokens[first]?.start, tokens[last]?.end);
}

function matchToken(tokens: Token[], index: number, valueTokens: Token[]): TokenMatch | undefined {
  const token = tokens[index] as Token;
  // A Han character counts only as part of a pair that both texts have.
  const hasSamePair = (at: number, valueAt: number): boolean =>
    tokens[at]?.kind === 'han' &&
    getTerm(tokens, at) !== undefined &&
    getTerm(tokens, at) === getTerm(valueTokens, valueAt);
  const exactIndex = valueTokens.findIndex(
    ({ text }, valueIndex) =>
      text === token.text &&
      (token.kind !== 'han' ||
        hasSamePair(index, valueIndex) ||
        hasSamePair(index - 1, valueIndex - 1)),
  );
  if (exactIndex >= 0) return { valueIndex: exactIndex, isTypo: false };
  if (token.kind !== 'word') return undefined;
  const valueIndex = valueTokens.findIndex(
    (other) => allowsTypo(other) && isOneEditApart(token.text, other.text),
  );
  return valueIndex < 0 ? undefined : { valueIndex, isTypo: true };
}

export function allowsTypo({ kind, text }: Token): boolean {
  return kind === 'word' && text.length >= 3;
}

/** Returns 0 if the run is not evidence enough that the user means the value. */
function scoreRun(run: Map<number, QuestionToken & TokenMatch>, valueTokens: Token[]): number {
  let [matchedLength, totalLength] = [0, 0];
  for (const [index, { kind, text }] of valueTokens.entries()) {
    if (kind === 'code' && !run.has(index)) return 0;
    const isConnector = index < valueTokens.length - 1 && /^([a-z]|the|and|of)$/.test(text);
    if (isConnector && !run.has(index)) continue;
    totalLength += text.length;
    if (run.has(index)) matchedLength += text.length;
  }
  const tokens = [...run.values()];
  const coverage = matchedLength / totalLength;
  const typos = tokens.filter(({ isTypo }) => isTypo);
  const distinctive = tokens.filter(({ isCommon, kind }) => !isCommon && kind !== 'code');
  if (distinctive.length === 0 && (coverage < 1 || tokens.length < 2 || typos.length > 0)) return 0;
  const isHan = tokens.some(({ kind }) => kind === 'han');
  if (isHan) {
    if (tokens.length < 2) return 0;
  } else if (tokens.length === 1) {
    const isEmphasized = tokens[0]?.isEmphasized;
    if (matchedLength < (typos.length > 0 ? 5 : 4) - Number(isEmphasized)) return 0;
    const minCoverage = typos.length > 0 ? 1 : matchedLength < 5 ? 0.4 : 0;
    if (!isEmphasized && coverage < minCoverage) return 0;
  } else if (typos.length === tokens.length && matchedLength < 4 * typos.length) return 0;
  const penalty = 0.01 * typos.length;
  return coverage === 1 ? 0.9 - penalty : 0.3 + 0.5 * coverage - 10 * penalty;
}
