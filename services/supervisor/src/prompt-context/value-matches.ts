import { detectLanguage } from '@tallybus/answer/detect-language';
import type { LiteralAnnotation, ValueMatch } from '@tallybus/contracts/sql';
import { asData } from '../results/as-data.ts';
import type { Run } from '../run/run.ts';
import { loadSource } from './source.ts';

const formatAnnotation = {
  en: (words: string, value: string): string => `"${words}" was taken to mean "${value}".`,
  zh: (words: string, value: string): string => `“${words}”按“${value}”查询。`,
};

export async function formatValueMatchesSection(run: Run): Promise<string | undefined> {
  const source = await run.load(loadSource);
  if ('failure' in source) return undefined;
  const matches = source.valueMatches.filter(
    (match) => isLooseMatch(match) || !source.schema.includes(`'${match.value}'`),
  );
  if (matches.length === 0) return undefined;
  const rows = matches.map(({ words, table, column, value }) => [
    words,
    `${table}.${column}`,
    value,
  ]);
  return `Stored values like the question's words; ignore unrelated ones:\n${asData('values', rows)}`;
}

export async function listLiteralAnnotations(run: Run): Promise<LiteralAnnotation[]> {
  const source = await run.load(loadSource);
  const format = formatAnnotation[detectLanguage(run.job.question)];
  return ('failure' in source ? [] : source.valueMatches)
    .filter(isLooseMatch)
    .map(({ words, value }) => ({ literal: value, message: format(words, value.trim()) }));
}

/** Whether `value` differs from `words` by more than letter case and padding. */
function isLooseMatch({ words, value }: ValueMatch): boolean {
  return words.toLowerCase() !== value.trim().toLowerCase();
}
