import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { hashText, PostingTable, StringPool } from './compact-tables.ts';
import type { ParsedQuestion } from './parse-question.ts';
import { allowsTypo, type ScoredSpan, scoreExactMatch, scoreLooseMatch } from './score-value.ts';
import { getTerm, isOneEditApart, joinTokens, tokenize } from './tokenize.ts';

export interface ScoredValue extends ScoredSpan {
  value: string;
}

export const maxIndexedValues = 100_000;
const maxCategoryCount = 200;
/** A term in more values than this does not select candidates for a loose match. */
const maxPostings = 5000;
const maxLooseCandidates = 12;
const maxExactCandidates = 8;
const termSeed = 1;

/** Scratch space of `search`, which is synchronous. Both are all zero between calls. */
const weights = new Float32Array(maxIndexedValues);
const lastTerms = new Uint8Array(maxIndexedValues);

/** The distinct values of one column, searchable by phrase, by term, and by term with one typo. */
export class ColumnIndex {
  readonly #values: StringPool;
  readonly #lengths: Uint8Array;
  /** By the hash of the joined value, and by that of each term. */
  readonly #valuesByKey: PostingTable;
  readonly #words: StringPool;
  readonly #wordsByHalf: PostingTable;

  /** Indexes the first `maxIndexedValues` values, and yields to the event loop as it goes. */
  static async build(distinctValues: string[]): Promise<ColumnIndex> {
    const values = distinctValues.slice(0, maxIndexedValues);
    const lengths = new Uint8Array(values.length);
    const keyPairs: number[] = [];
    const words = new Set<string>();
    const halfPairs: number[] = [];
    for (const [id, value] of values.entries()) {
      if (id % 500 === 499) await yieldToEventLoop();
      const tokens = tokenize(value);
      const joined = joinTokens(tokens);
      lengths[id] = Math.min(255, joined.length);
      keyPairs.push(hashText(joined), id);
      for (const [index, token] of tokens.entries()) {
        const term = getTerm(tokens, index);
        if (term) keyPairs.push(hashText(term, termSeed), id);
        if (!allowsTypo(token) || words.has(token.text)) continue;
        for (const hash of hashHalves(token.text, token.text.length)) {
          halfPairs.push(hash, words.size);
        }
        words.add(token.text);
      }
    }
    return new ColumnIndex(values, lengths, keyPairs, [...words], halfPairs);
  }

  private constructor(
    values: string[],
    lengths: Uint8Array,
    keyPairs: number[],
    words: string[],
    halfPairs: number[],
  ) {
    this.#values = new StringPool(values);
    this.#lengths = lengths;
    this.#valuesByKey = new PostingTable(keyPairs);
    this.#words = new StringPool(words);
    this.#wordsByHalf = new PostingTable(halfPairs);
  }

  get byteLength(): number {
    const parts = [this.#values, this.#lengths, this.#valuesByKey, this.#words, this.#wordsByHalf];
    return parts.reduce((sum, { byteLength }) => sum + byteLength, 0);
  }

  search(question: ParsedQuestion): ScoredValue[] {
    const found = new Map<number, ScoredValue>();
    const isCategory = this.#lengths.length <= maxCategoryCount;
    for (const [hash, span] of question.phrases) {
      for (const id of this.#valuesByKey.getIds(hash, maxExactCandidates)) {
        const value = this.#values.get(id);
        const scored = scoreExactMatch(question, span, value, isCategory);
        if (scored) found.set(id, { ...scored, value });
      }
    }
    for (const id of this.#findLooseCandidates(question)) {
      if (found.has(id)) continue;
      const value = this.#values.get(id);
      const scored = scoreLooseMatch(question, value);
      if (scored) found.set(id, { ...scored, value });
    }
    return [...found.values()];
  }

  /** The values that share the most text with the question, and among those the shortest. */
  #findLooseCandidates({ tokens }: ParsedQuestion): number[] {
    const touched: number[] = [];
    const seenTerms = new Set<string>();
    for (const [index, token] of tokens.entries()) {
      const term = getTerm(tokens, index);
      if (!term || token.isStopWord || seenTerms.has(term)) continue;
      seenTerms.add(term);
      const isCommon = token.isCommon && !token.isEmphasized;
      const variants = token.kind === 'word' && !isCommon ? this.#findSimilarWords(term) : [];
      for (const variant of [term, ...variants]) {
        const ids = this.#valuesByKey.getIds(hashText(variant, termSeed), maxPostings);
        if (ids.length === maxPostings) continue;
        const rarity = 1 + 1 / Math.log2(2 + ids.length);
        const weight = (variant === term ? 1 : 0.8) * (isCommon ? 0.3 : 1) * rarity;
        for (const id of ids) {
          if (lastTerms[id] === seenTerms.size) continue;
          if (lastTerms[id] === 0) touched.push(id);
          lastTerms[id] = seenTerms.size;
          (weights[id] as number) += weight;
        }
      }
    }
    const best: { id: number; rank: number }[] = [];
    for (const id of touched) {
      const rank = (weights[id] as number) - (this.#lengths[id] as number) / 50;
      weights[id] = lastTerms[id] = 0;
      if (rank <= (best[maxLooseCandidates - 1]?.rank ?? Number.NEGATIVE_INFINITY)) continue;
      best.splice(best.findLastIndex((other) => other.rank >= rank) + 1, 0, { id, rank });
      best.length = Math.min(best.length, maxLooseCandidates);
    }
    return best.map(({ id }) => id);
  }

  #findSimilarWords(term: string): Set<string> {
    const similar = new Set<string>();
    for (let length = Math.max(3, term.length - 1); length <= term.length + 1; length++) {
      for (const hash of hashHalves(term, length)) {
        for (const id of this.#wordsByHalf.getIds(hash, maxPostings)) {
          const word = this.#words.get(id);
          if (isOneEditApart(term, word)) similar.add(word);
        }
      }
    }
    return similar;
  }
}

/**
 * Hashes the start and the end of `text` as the halves of a word of `wordLength` characters. One
 * character lies between the halves, so any single edit leaves one of them intact.
 */
function hashHalves(text: string, wordLength: number): number[] {
  const prefixLength = wordLength >> 1;
  const suffixLength = wordLength - prefixLength - 1;
  return [
    hashText(text, 2 * wordLength, 0, prefixLength),
    hashText(text, 2 * wordLength + 1, text.length - suffixLength),
  ];
}
