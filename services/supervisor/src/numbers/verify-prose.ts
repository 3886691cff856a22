import type { Language } from '@tallybus/contracts/language';
import type { ProseNumber } from '@tallybus/contracts/prose-numbers';
import { FenceTracker } from '../planner/fence-tracker.ts';
import { type Claim, getContext } from './claim.ts';
import { findDerivedValue } from './derived-values.ts';
import type { Evidence } from './evidence.ts';
import { findQuantities, normalizeDigits } from './quantities.ts';
import { bindQuantities, findMentions, type Mention, overlaps } from './row-labels.ts';
import { findStatedValue, type Support } from './stated-values.ts';

export type CheckedNumber = Omit<ProseNumber, 'stepId'>;

/** Bounds the text that is held, and the work for each number. */
const maxSentenceLength = 2000;

const sentenceEnd =
  /[\n。！？]|(?<!\b(?:[A-Z]|vs|No|approx|e\.g|i\.e|Mrs?|Ms|Dr|St|Inc|Ltd|Co|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)|^[\s>#*]{0,8}\d{1,3})[.!?]\*{0,2}\s/;

/** The length of the first complete sentence of `text`. More text never changes it. */
export function findSentenceLength(text: string): number | undefined {
  const head = text.slice(0, maxSentenceLength);
  const end = sentenceEnd.exec(head);
  if (end) return end.index + end[0].length;
  if (text.length < maxSentenceLength) return undefined;
  return Math.max(head.lastIndexOf(' '), head.lastIndexOf('，')) + 1 || maxSentenceLength;
}

/** Verifies a reply's sentences in order: a sentence may refer to the one before it. */
export class SentenceVerifier {
  readonly #evidence: Evidence;
  readonly #fences = new FenceTracker();
  #previousMentions: Mention[] = [];
  #previousSupports: Support[] = [];

  constructor(evidence: Evidence) {
    this.#evidence = evidence;
  }

  verifySentence(written: string): CheckedNumber[] {
    const isCode = this.#fences.isInBlock;
    this.#fences.append(written);
    if (isCode || written.trim() === '' || /^\s*(?:```|~~~)\w*\s*$/.test(written)) return [];
    const evidence = this.#evidence;
    const sentence = normalizeDigits(written);
    const candidates = findQuantities(sentence, evidence.years);
    const ownMentions = findMentions(sentence, evidence, candidates);
    // The digits of a label such as "7-Eleven" are no quantity.
    const quantities = candidates.filter(
      (quantity) => !ownMentions.some((mention) => overlaps(mention, quantity)),
    );
    const refersBack =
      ownMentions.length === 0 ||
      /^\W*(?:it|its|that|this|they)\b|^\s*[这其该它比较]/i.test(sentence);
    const mentions = refersBack ? [...this.#previousMentions, ...ownMentions] : ownMentions;
    const claims = bindQuantities(sentence, quantities, ownMentions).map(
      (binding, index): Claim => ({
        quantity: quantities[index] as Claim['quantity'],
        binding,
        mentions,
        sentence,
        ...getContext(sentence, quantities, index),
      }),
    );
    const stated = claims.map((claim) => findStatedValue(claim, evidence));
    const supports = stated.flatMap((support) =>
      support && support.source.type !== 'row_count' ? support : [],
    );
    const quoted = refersBack ? [...this.#previousSupports, ...supports] : supports;
    this.#previousMentions = ownMentions;
    this.#previousSupports = supports;
    return claims.map((claim, index) => {
      const { start, end } = claim.quantity;
      const source = (stated[index] ?? findDerivedValue(claim, evidence, quoted))?.source;
      return {
        text: written.slice(start, end),
        status: source ? 'verified' : 'unverified',
        source,
        offset: start,
      };
    });
  }
}

export function verifyProse(text: string, evidence: Evidence): CheckedNumber[] {
  const verifier = new SentenceVerifier(evidence);
  const numbers: CheckedNumber[] = [];
  for (let start = 0; start < text.length; ) {
    const rest = text.slice(start);
    const sentence = rest.slice(0, findSentenceLength(rest));
    for (const number of verifier.verifySentence(sentence))
      numbers.push({ ...number, offset: start + number.offset });
    start += sentence.length;
  }
  return numbers;
}

const unverifiedMarks: Record<Language, string> = { en: ' (unverified)', zh: '（未核实）' };

/** Writes a mark after each unverified number, and moves the offsets accordingly. */
export function markUnverified(
  text: string,
  numbers: CheckedNumber[],
  language: Language,
): { text: string; numbers: CheckedNumber[] } {
  let marked = '';
  let copiedLength = 0;
  const moved = numbers.map((number) => {
    const offset = number.offset + marked.length - copiedLength;
    if (number.status === 'unverified') {
      const numberEnd = number.offset + number.text.length;
      const end =
        numberEnd + (/^ ?美?元/.exec(text.slice(numberEnd, numberEnd + 3))?.[0].length ?? 0);
      marked += text.slice(copiedLength, end) + unverifiedMarks[language];
      copiedLength = end;
    }
    return { ...number, offset };
  });
  return { text: marked + text.slice(copiedLength), numbers: moved };
}
