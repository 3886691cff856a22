import { estimateTokens } from '@tallybus/runtime/token-estimate';
import type { Configuration } from '@tallybus/store/configuration';
import { type Example, examples } from '@tallybus/store/tables/examples';
import { and, eq } from 'drizzle-orm';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';
import { mentions } from '../access/visible-tables.ts';
import { TermIndex } from '../catalog/term-index.ts';
import { extractTerms } from '../catalog/terms.ts';
import { type Audience, type CandidateExample, mayRevealValues } from './example-values.ts';

type Pair = Pick<Example, 'question' | 'sql'>;

const maxShown = 3;
const maxAttempted = 30;
const tokenBudget = 800;
/** The share of the shorter question's words that the two must have in common. */
const minOverlap = 0.3;

export function loadVerifiedExamples(
  configuration: Configuration,
  dataSourceId: string,
): Promise<VerifiedExamples> {
  const { db, tenantId } = configuration;
  return configuration.cached(`examples:${dataSourceId}`, async () => {
    const pairs = await db
      .select({ question: examples.question, sql: examples.sql })
      .from(examples)
      .where(and(eq(examples.tenantId, tenantId), eq(examples.dataSourceId, dataSourceId)));
    return new VerifiedExamples(pairs);
  });
}

class VerifiedExamples {
  readonly #pairs: Pair[];
  readonly #terms: Map<string, number>[];
  readonly #index: TermIndex;

  constructor(pairs: Pair[]) {
    this.#pairs = pairs;
    this.#terms = pairs.map(
      ({ question }) => new Map(extractTerms(question).map((term) => [term, 1])),
    );
    this.#index = new TermIndex(this.#terms);
  }

  async findRelevant(question: string, audience: Audience): Promise<CandidateExample[]> {
    if (this.#pairs.length === 0) return [];
    const shown: CandidateExample[] = [];
    let spare = tokenBudget;
    for (const pair of this.#similarTo(question).slice(0, maxAttempted)) {
      const tokens = estimateTokens(pair.question + pair.sql);
      // The most similar example is used whatever its length.
      if (tokens > spare && shown.length > 0) continue;
      const guarded = await audience.view.guard(pair.sql).catch(() => undefined);
      if (!guarded) continue;
      const example = {
        ...pair,
        tables: guarded.tables.map((name) => audience.view.require(name)),
      };
      // An example may reveal no table, column or value that the user could not find by asking.
      if (namesHiddenColumn(example, audience.view)) continue;
      if (mayRevealValues(example, audience, question)) continue;
      spare -= tokens;
      if (shown.push(example) === maxShown) break;
    }
    return shown;
  }

  #similarTo(question: string): Pair[] {
    const terms = new Set(extractTerms(question));
    const found = new Map<number, { score: number; shared: number }>();
    for (const term of terms) {
      for (const [at, gain] of this.#index.matches(term)) {
        const { score = 0, shared = 0 } = found.get(at) ?? {};
        found.set(at, { score: score + gain, shared: shared + 1 });
      }
    }
    const shorter = (at: number): number => Math.min(terms.size, this.#terms[at]?.size ?? 0);
    return [...found]
      .filter(([at, { shared }]) => shared >= minOverlap * shorter(at))
      .sort(([, a], [, b]) => b.score - a.score)
      .flatMap(([at]) => this.#pairs[at] ?? []);
  }
}

function namesHiddenColumn(
  { question, sql, tables }: CandidateExample,
  view: AuthorizedSchema,
): boolean {
  const hidden = tables.flatMap(({ name, columns }) =>
    (view.catalogue.find(name)?.columns ?? []).filter(
      (column) => !columns.some((shown) => shown.name === column.name),
    ),
  );
  return hidden.some(({ name }) => mentions(`${question}\n${sql}`, name));
}
