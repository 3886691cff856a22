import { extractTerms } from '../catalog/terms.ts';
import { commonChineseWords, commonTerms } from './common-words.ts';

/** Decides whether prose holds a word that may be a value from a row that the user cannot see. */
export class KnownVocabulary {
  readonly #shownText: string;
  readonly #askedQuestion: string;
  #shownTerms: Set<string> | undefined;

  constructor(shownText: string, askedQuestion: string) {
    this.#shownText = shownText;
    this.#askedQuestion = askedQuestion;
  }

  /** Whether every word is common, is in the shown text, or is an ordinary word of the asker's. */
  coversText(text: string): boolean {
    const words = text.match(/\p{sc=Han}+|[^\P{L}\p{sc=Han}]+/gu) ?? [];
    return words.every((word) =>
      /\p{sc=Han}/u.test(word) ? this.#coversChinese(word) : this.#coversWord(word),
    );
  }

  #coversWord(word: string): boolean {
    if (word.length === 1) return true;
    this.#shownTerms ??= new Set(extractTerms(this.#shownText));
    // A capitalized word may be a name, and showing it would confirm the asker's guess.
    const askedTerms = word === word.toLowerCase() ? extractTerms(this.#askedQuestion) : [];
    return extractTerms(word).every(
      (term) => commonTerms.has(term) || this.#shownTerms?.has(term) || askedTerms.includes(term),
    );
  }

  /** Chinese has no spaces, so each character must lie within a known word or pair. */
  #coversChinese(run: string): boolean {
    let coveredEnd = 0;
    for (let start = 0; start <= coveredEnd && start < run.length; start++) {
      for (let end = start + 1; end <= Math.min(start + 3, run.length); end++) {
        const word = run.slice(start, end);
        const isShown = word.length > 1 && this.#shownText.includes(word);
        if (isShown || commonChineseWords.has(word)) coveredEnd = Math.max(coveredEnd, end);
      }
    }
    return coveredEnd === run.length;
  }
}
