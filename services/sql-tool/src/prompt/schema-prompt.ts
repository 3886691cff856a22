import { estimateTokens } from '@tallybus/runtime/token-estimate';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';
import {
  type AccessValuesByTable,
  mergeAccessValues,
} from '../access/values/access-value-reader.ts';
import type { VisibleTable } from '../access/visible-tables.ts';
import { ProfileCache } from '../profiling/profile-cache.ts';
import { formatProfile } from '../profiling/profile-text.ts';
import type { TableProfile } from '../profiling/read-profile.ts';
import { formatBriefTableLine, formatTableLine } from './schema-text.ts';
import { TableRanking } from './table-ranking.ts';

interface Line {
  text: string;
  tokens: number;
}

interface WrittenSchema {
  schema: string;
  omittedTables: number;
  /** The tables whose profiles it includes. */
  profiled: VisibleTable[];
  /** The access values under which those profiles were read. */
  accessValues: AccessValuesByTable;
}

/** When not all tables fit, this share of the budget goes to full lines, and the rest to names. */
const detailedShare = 0.4;

const prompts = new WeakMap<AuthorizedSchema, SchemaPrompt>();

/** Renders the tables of an authorized schema for the prompt. */
export class SchemaPrompt {
  readonly #view: AuthorizedSchema;
  readonly #plain: Map<VisibleTable, Line>;
  readonly #plainTokens: number;
  readonly #brief = new Map<VisibleTable, Line>();
  readonly #profiled = new WeakMap<TableProfile, Map<boolean, Line>>();
  #ranking: TableRanking<VisibleTable> | undefined;

  static of(view: AuthorizedSchema): SchemaPrompt {
    return prompts.getOrInsertComputed(view, () => new SchemaPrompt(view));
  }

  constructor(view: AuthorizedSchema) {
    this.#view = view;
    const tables = [...view.tables.values()];
    this.#plain = new Map(
      tables.map((table) => [table, getLine(formatTableLine(table, view.dialect))]),
    );
    this.#plainTokens = countTokens(this.#plain);
  }

  /** All tables, in a stable order, if they fit; otherwise those most relevant to the question. */
  async write(question: string, budget: number): Promise<WrittenSchema> {
    const lines =
      this.#plainTokens <= budget ? new Map(this.#plain) : this.#choose(question, budget);
    const detailed = [...lines.keys()].filter(
      (table) => lines.get(table) === this.#plain.get(table),
    );
    const profiles = await ProfileCache.of(this.#view).getProfiles(this.#view, detailed);
    let spare = budget - countTokens(lines);
    // Codes and ranges of every table take priority over examples of text.
    for (const withExamples of [false, true]) {
      for (const [table, profile] of profiles) {
        const line = this.#getProfiledLine(table, profile, withExamples);
        const extra = line.tokens - (lines.get(table)?.tokens ?? 0);
        if (extra > spare) continue;
        lines.set(table, line);
        spare -= extra;
      }
    }
    const profiled = detailed.filter((table) => lines.get(table) !== this.#plain.get(table));
    return {
      schema: [...lines.values()].map(({ text }) => text).join('\n'),
      omittedTables: this.#plain.size - lines.size,
      profiled,
      accessValues: mergeAccessValues(
        profiled.flatMap((table) => profiles.get(table)?.accessValues ?? []),
      ),
    };
  }

  #choose(question: string, budget: number): Map<VisibleTable, Line> {
    this.#ranking ??= new TableRanking([...this.#plain.keys()]);
    const lines = new Map<VisibleTable, Line>();
    // Reserves tokens for profiles.
    const room = budget * 0.95;
    let used = 0;
    const ranked = this.#ranking.rank(question, (table) => this.#briefLine(table).tokens);
    for (const table of ranked) {
      const plain = this.#plain.get(table) as Line;
      const isDetailed = used + plain.tokens <= budget * detailedShare;
      const line = isDetailed ? plain : this.#briefLine(table);
      if (used + line.tokens > room) continue;
      lines.set(table, line);
      used += line.tokens;
    }
    return lines;
  }

  #briefLine(table: VisibleTable): Line {
    return this.#brief.getOrInsertComputed(table, () =>
      getLine(formatBriefTableLine(table, this.#view.dialect)),
    );
  }

  #getProfiledLine(table: VisibleTable, profile: TableProfile, withExamples: boolean): Line {
    const { dialect } = this.#view;
    return this.#profiled.getOrInsert(profile, new Map()).getOrInsertComputed(withExamples, () => {
      const text = formatProfile(table, profile, dialect, withExamples);
      return getLine(formatTableLine(table, dialect, text));
    });
  }
}

function getLine(text: string): Line {
  return { text, tokens: estimateTokens(`${text}\n`) };
}

function countTokens(lines: Map<VisibleTable, Line>): number {
  let sum = 0;
  for (const { tokens } of lines.values()) sum += tokens;
  return sum;
}
