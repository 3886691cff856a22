import type { Label } from '@tallybus/contracts/report-definition';
import { type BoundMetric, type BoundReport, getAggregates } from '../bound-report.ts';
import { getLabels } from '../labels.ts';
import { currencies, lexicon } from './lexicon.ts';
import type { Meaning } from './term.ts';
import { getPhraseKey } from './tokens.ts';

/** Maps phrases to their candidate meanings. */
export class Vocabulary {
  readonly #meanings = new Map<string, Meaning[]>();
  /** Every phrase prefix, so that a search can terminate early. */
  readonly #prefixes = new Set<string>();

  add(phrase: string, meaning: Meaning): void {
    const key = getPhraseKey(phrase);
    const known = this.#meanings.get(key) ?? [];
    const isSameMeaning = ({ kind, name, value }: Meaning): boolean =>
      kind === meaning.kind && name === meaning.name && value === meaning.value;
    const duplicate = known.find(isSameMeaning);
    if (duplicate?.metrics) duplicate.metrics = [...duplicate.metrics, ...(meaning.metrics ?? [])];
    if (!duplicate) this.#meanings.set(key, [...known, { ...meaning }]);
    for (let end = key.indexOf(' '); end > 0; end = key.indexOf(' ', end + 1)) {
      this.#prefixes.add(key.slice(0, end));
    }
  }

  getMeanings(key: string): Meaning[] {
    return this.#meanings.get(key) ?? [];
  }

  hasPrefix(key: string): boolean {
    return this.#prefixes.has(key);
  }
}

export const commonWords = new Vocabulary();
for (const { phrase, meaning } of lexicon) commonWords.add(phrase, meaning);
for (const name of currencies.flat()) commonWords.add(name, { kind: 'unit', metrics: [] });

/** The report's own names, labels and synonyms. */
export function reportWords(report: BoundReport): Vocabulary {
  const words = new Vocabulary();
  for (const metric of report.metrics.values()) addMetric(words, metric);
  for (const { name, definition } of report.dimensions.values()) {
    for (const phrase of getPhrases(definition, name)) {
      words.add(phrase, { kind: 'dimension', name });
      words.add(getPlural(phrase), { kind: 'dimension', name, plural: true });
    }
  }
  const { definition } = report;
  for (const phrase of getPhrases(definition)) {
    for (const noun of [' report', '报表', '报告']) words.add(phrase + noun, { kind: 'report' });
  }
  if (/[_\d]/.test(report.table)) words.add(report.table, { kind: 'filler' });
  for (const phrase of report.time ? getPhrases(definition.time ?? {}) : []) {
    words.add(phrase, { kind: 'dimension', name: 'day' });
  }
  return words;
}

/** The stored values of each dimension, with the definition's other words for them. */
export function valueWords(report: BoundReport, values: Map<string, string[]>): Vocabulary {
  const words = new Vocabulary();
  for (const [name, stored] of values) {
    const synonyms = new Map(Object.entries(report.dimensions.get(name)?.definition.values ?? {}));
    for (const value of stored) {
      for (const phrase of [value, ...(synonyms.get(value) ?? [])]) {
        words.add(phrase, { kind: 'value', name, value });
      }
    }
  }
  return words;
}

export function getCurrency({ definition }: BoundMetric): string[] | undefined {
  const units = getLabels(definition.unit).map(getPhraseKey);
  return currencies.find((names) => names.some((name) => units.includes(getPhraseKey(name))));
}

function addMetric(words: Vocabulary, metric: BoundMetric): void {
  const { name, definition } = metric;
  const counts = definition.aggregate.startsWith('count');
  for (const phrase of getPhrases(definition, name)) {
    words.add(phrase, { kind: 'metric', name });
    if (!counts) words.add(getPlural(phrase), { kind: 'metric', name });
  }
  for (const phrase of [...getLabels(definition.unit), ...(getCurrency(metric) ?? [])]) {
    words.add(phrase, { kind: 'unit', metrics: [name] });
  }
  const [first, second = first] = getAggregates(metric).map((part) => part.definition.qualifiers);
  const inherited = first?.filter((phrase) => second?.includes(phrase)) ?? [];
  for (const phrase of [...(definition.qualifiers ?? []), ...inherited]) {
    words.add(phrase, { kind: 'qualifier', metrics: [name] });
  }
}

function getPhrases(field: { label?: Label; synonyms?: string[] }, name?: string): string[] {
  return [...(name ? [name] : []), ...getLabels(field.label), ...(field.synonyms ?? [])];
}

function getPlural(phrase: string): string {
  if (/[^aeiou]y$/i.test(phrase)) return `${phrase.slice(0, -1)}ies`;
  if (/(ss|us|x|ch|sh)$/i.test(phrase)) return `${phrase}es`;
  return /[a-rt-z]$/i.test(phrase) ? `${phrase}s` : phrase;
}
