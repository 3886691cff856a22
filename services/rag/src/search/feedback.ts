import type { Hit } from './fuse.ts';

type TextHit = Hit & { terms: string };
type Vector = { term: Term; weight: number }[];

interface Term {
  /** How many of the hits have it. */
  holders: number;
  /** Its weight in the leading hits together. */
  inLeaders: number;
}

const reordered = 30;
const leaders = 5;
const gain = 2;
/** Bounded, so that a family of look-alike chunks cannot bury a much better match. */
const greatestLift = 1;

/**
 * Lifts the hits that resemble the leading few, since chunks on one subject share words that the
 * question does not have. The best hit stays first.
 */
export function liftByFeedback(hits: TextHit[]): Hit[] {
  const best = hits[0]?.score || 1;
  const vectors = getVectors(hits.slice(0, reordered));
  const votes = hits.slice(0, leaders).map(({ score }) => score / best);
  for (const [at, vote] of votes.entries()) {
    for (const { term, weight } of vectors[at] ?? []) term.inLeaders += vote * weight;
  }
  const lifted = hits.map(({ id, score }, at) => {
    const overlap = sum((vectors[at] ?? []).map(({ term, weight }) => weight * term.inLeaders));
    const resemblance = Math.max(overlap - (votes[at] ?? 0), 0);
    const lift = at === 0 ? greatestLift : Math.min(gain * resemblance, greatestLift);
    return { id, score: score * (1 + lift) };
  });
  return lifted.sort((a, b) => b.score - a.score);
}

/** TF-IDF, of unit length. Rarity is judged among the hits, so what they all share counts little. */
function getVectors(hits: TextHit[]): Vector[] {
  const vocabulary = new Map<string, Term>();
  const counts = hits.map((hit) => {
    const times = new Map<Term, number>();
    for (const word of hit.terms.split(' ')) {
      let term = vocabulary.get(word);
      if (!term) {
        term = { holders: 0, inLeaders: 0 };
        vocabulary.set(word, term);
      }
      if (!times.has(term)) term.holders++;
      times.set(term, (times.get(term) ?? 0) + 1);
    }
    return times;
  });
  return counts.map((times) => {
    const vector = Array.from(times, ([term, count]) => ({
      term,
      weight: (1 + Math.log(count)) * Math.log((hits.length + 1) / term.holders),
    }));
    const length = Math.sqrt(sum(vector.map(({ weight }) => weight * weight)));
    for (const entry of vector) entry.weight /= length;
    return vector;
  });
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
