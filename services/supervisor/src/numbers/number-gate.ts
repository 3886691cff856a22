import type { TextSink } from '../run/ask-model.ts';
import type { Evidence } from './evidence.ts';
import { citationPattern } from './quantities.ts';
import { findSentenceLength, SentenceVerifier } from './verify-prose.ts';

/** A digit with the signs before it, or signs that a digit may yet follow. */
const numberStart = /[-−+$¥￥€£]{0,3}(?:(?<![\p{L})])\.)?(?:[\d０-９]|$)/u;

/**
 * Passes text on at once up to a digit, and the rest of that sentence once its numbers are verified.
 * From the first unverified number on it passes nothing, not even `end`: the caller completes it.
 */
export function withVerifiedNumbers(sink: TextSink, evidence: Evidence): TextSink {
  const createState = () => ({
    verifier: new SentenceVerifier(evidence),
    sentence: '',
    passedLength: 0,
    hasText: false,
    isBlocked: false,
  });
  let state = createState();
  const passUpTo = (length: number): void => {
    if (length <= state.passedLength) return;
    sink.write(state.sentence.slice(state.passedLength, length));
    state.passedLength = length;
  };
  const passUpToNumber = (): void => {
    const masked = state.sentence.replace(citationPattern, (text) => '_'.repeat(text.length));
    passUpTo(masked.search(numberStart));
  };
  const completeSentence = (length: number): void => {
    const numbers = state.verifier.verifySentence(state.sentence.slice(0, length));
    state.isBlocked = numbers.some(({ status }) => status === 'unverified');
    if (state.isBlocked) return;
    passUpTo(length);
    state.sentence = state.sentence.slice(length);
    state.passedLength -= length;
  };
  return {
    write(delta) {
      if (state.isBlocked) return;
      state.sentence += state.hasText ? delta : delta.trimStart();
      state.hasText ||= state.sentence !== '';
      while (!state.isBlocked) {
        const length = findSentenceLength(state.sentence);
        if (length === undefined) return passUpToNumber();
        completeSentence(length);
      }
    },
    reset() {
      state = createState();
      sink.reset();
    },
    end() {
      if (!state.isBlocked) completeSentence(state.sentence.length);
      if (!state.isBlocked) sink.end();
    },
  };
}
