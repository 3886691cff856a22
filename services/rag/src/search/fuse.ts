export interface Hit {
  id: string;
  score: number;
}

/** The usual constant of reciprocal rank fusion: it keeps one first place from outvoting all. */
const damping = 60;

/** Merges rankings by place, since BM25 and cosine share no scale. First in all of them scores 1. */
export function fuse(rankings: { hits: Hit[]; weight: number }[]): Hit[] {
  const scores = new Map<string, number>();
  for (const { hits, weight } of rankings) {
    if (weight === 0) continue;
    for (const [place, { id }] of hits.entries()) {
      scores.set(id, (scores.get(id) ?? 0) + (weight * damping) / (damping + place));
    }
  }
  return Array.from(scores, ([id, score]) => ({ id, score })).sort((a, b) => b.score - a.score);
}

/** BM25 has no upper bound, so its scores are given as shares of the best one. */
export function relativeToBest(hits: Hit[]): Hit[] {
  const best = hits[0]?.score || 1;
  return hits.map(({ id, score }) => ({ id, score: score / best }));
}
