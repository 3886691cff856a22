import type { Table } from '@tallybus/sql/analysis/table';
import { TermIndex } from '../catalog/term-index.ts';
import { extractTerms } from '../catalog/terms.ts';

/** Keyed by table index. */
type Scores = Map<number, number>;

const maxTerms = 100;
/** The number of top matches that propagate part of their score to related tables. */
const topMatchCount = 6;
const similarityWeight = 0.5;
const joinWeight = 0.6;
/** Exponent of the penalty on wide tables, which use more of the token budget. */
const widthPenalty = 0.3;

/**
 * Orders tables by how likely a question is to need them: those that share its words, those that
 * join these, and those with columns like theirs, since many schemas declare no keys.
 */
export class TableRanking<Ranked extends Table> {
  readonly #tables: Ranked[];
  readonly #index: TermIndex;
  readonly #neighbours: Set<number>[];

  constructor(tables: Ranked[]) {
    this.#tables = tables;
    this.#index = new TermIndex(tables.map(getTermWeights));
    this.#neighbours = tables.map(() => new Set());
    const indexes = new Map(tables.map(({ name }, index) => [name, index]));
    for (const [child, { foreignKeys }] of tables.entries()) {
      for (const key of foreignKeys) {
        const parent = indexes.get(key.table);
        if (parent === undefined || parent === child) continue;
        this.#neighbours[child]?.add(parent);
        this.#neighbours[parent]?.add(child);
      }
    }
  }

  rank(question: string, getWidth: (table: Ranked) => number): Ranked[] {
    const scores: Scores = new Map();
    for (const term of [...new Set(extractTerms(question))].slice(0, maxTerms)) {
      addScores(scores, this.#index.findFuzzyMatches(term));
    }
    const similarityScores: Scores = new Map();
    for (const [topMatch, score] of [...scores]
      .sort(([, a], [, b]) => b - a)
      .slice(0, topMatchCount)) {
      addScores(scores, this.#joining(topMatch), joinWeight * score);
      for (const [at, similarity] of this.#resembling(topMatch)) {
        similarityScores.set(at, Math.max(similarityScores.get(at) ?? 0, similarity * score));
      }
    }
    addScores(scores, similarityScores, similarityWeight);
    return this.#tables
      .map((table, tableIndex) => ({
        table,
        rankScore: (scores.get(tableIndex) ?? 0) / getWidth(table) ** widthPenalty,
      }))
      .sort((a, b) => b.rankScore - a.rankScore)
      .map(({ table }) => table);
  }

  /** Tables within two joins. A table that many others refer to says little about each. */
  #joining(start: number): Scores {
    const scoreNeighbors = (tableIndex: number, share: number): [number, number][] => {
      const neighbors = [...(this.#neighbours[tableIndex] ?? [])];
      return neighbors.map((next) => [next, share / Math.sqrt(neighbors.length)]);
    };
    const near = scoreNeighbors(start, 1);
    const found = new Map([
      ...near.flatMap(([at, share]) => scoreNeighbors(at, share / 2)),
      ...near,
    ]);
    found.delete(start);
    return found;
  }

  /** From 1, for the table whose names are most like this one's, down to 0. */
  #resembling(start: number): Scores {
    const sums: Scores = new Map();
    for (const term of getTermWeights(this.#tables[start] as Table).keys()) {
      for (const [at, score] of this.#index.matches(term)) {
        if (at !== start) sums.set(at, (sums.get(at) ?? 0) + score ** 2);
      }
    }
    const maxSum = [...sums.values()].reduce((a, b) => Math.max(a, b), 0);
    return new Map([...sums].map(([at, sum]) => [at, Math.sqrt(sum / maxSum)]));
  }
}

function addScores(scores: Scores, gains: Scores, factor = 1): void {
  for (const [at, gain] of gains) scores.set(at, (scores.get(at) ?? 0) + factor * gain);
}

function getTermWeights(table: Table): Map<string, number> {
  const weights = new Map<string, number>();
  const addTerms = (text: string, weight: number): void => {
    for (const term of extractTerms(text)) weights.set(term, (weights.get(term) ?? 0) + weight);
  };
  addTerms(table.name, 6);
  addTerms(table.comment, 2);
  for (const { name, type, comment } of table.columns) {
    const [, choices = ''] = /^(?:enum|set)\((.*)/.exec(type) ?? [];
    addTerms(`${name} ${comment} ${choices}`, 1);
  }
  return weights;
}
