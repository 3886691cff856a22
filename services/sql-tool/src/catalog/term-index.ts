const saturation = 1.2;
const lengthPenalty = 0.4;
const shortestPart = 4;
const partWeight = 0.7;

/** BM25 over documents whose terms carry weights. */
export class TermIndex {
  readonly #size: number;
  readonly #postings = new Map<string, { document: number; strength: number }[]>();

  constructor(documents: Map<string, number>[]) {
    this.#size = documents.length;
    const meanLength = documents.reduce((sum, { size }) => sum + size, 0) / documents.length;
    for (const [document, terms] of documents.entries()) {
      const norm = saturation * (1 - lengthPenalty + (lengthPenalty * terms.size) / meanLength);
      for (const [term, weight] of terms) {
        const strength = (weight * (saturation + 1)) / (weight + norm);
        this.#postings.getOrInsert(term, []).push({ document, strength });
      }
    }
  }

  /** Each document's score for one term. */
  *matches(term: string): Iterable<[document: number, score: number]> {
    const postings = this.#postings.get(term) ?? [];
    const rarity = Math.log(1 + (this.#size - postings.length + 0.5) / (postings.length + 0.5));
    for (const { document, strength } of postings) yield [document, rarity * strength];
  }

  /** Also finds words that were run together: `customer` in `sbcustomer`, `hero` in `superhero`. */
  findFuzzyMatches(term: string): Map<number, number> {
    const scores = new Map(this.matches(term));
    if (term.length < shortestPart) return scores;
    for (const known of this.#postings.keys()) {
      const isEnd =
        known.length >= shortestPart && (term.startsWith(known) || term.endsWith(known));
      if (known === term || !(isEnd || known.includes(term))) continue;
      for (const [document, score] of this.matches(known)) {
        scores.set(document, Math.max(scores.get(document) ?? 0, partWeight * score));
      }
    }
    return scores;
  }
}
