import type { Cell } from '@tallybus/contracts/report-data';
import type { StoredColumn } from '@tallybus/sql/analysis/checks/bound-query';
import { quoteIdentifier } from '@tallybus/sql/dialects/quoting';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';
import { isContactValue, isSensitiveColumn } from '../catalog/sensitive-columns.ts';

export const maxValueLength = 60;

/** Whether a message may quote values of this column. Messages go to the model's provider. */
export function canQuoteColumn(view: AuthorizedSchema, { table, column }: StoredColumn): boolean {
  const visible = view.find(table.name)?.columns.find(({ name }) => name === column.name);
  return view.sampleValues && visible !== undefined && !isSensitiveColumn(visible, table.name);
}

/** Undefined if any value is a contact detail, since its neighbours then probably are too. */
export function formatValues(cells: Cell[]): string | undefined {
  const values = cells.map(String);
  if (values.length === 0 || values.some(isContactValue)) return undefined;
  const shorten = (value: string): string =>
    value.length > maxValueLength ? `${value.slice(0, maxValueLength).toWellFormed()}…` : value;
  return values.map((value) => `'${shorten(value).replace(/\p{Cc}/gu, ' ')}'`).join(', ');
}

export function quoteNames(
  { dialect }: AuthorizedSchema,
  { table, column }: StoredColumn,
): { table: string; column: string } {
  return {
    table: quoteIdentifier(table.name, dialect),
    column: quoteIdentifier(column.name, dialect),
  };
}

/** Orders `values` by the character pairs that they share with any of `literals`, most first. */
export function rankBySimilarity(values: string[], literals: string[]): string[] {
  const listBigrams = (text: string): Set<string> => {
    const folded = ` ${text
      .normalize('NFKD')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, '')} `;
    return new Set(
      Array.from({ length: folded.length - 1 }, (_, index) => folded.slice(index, index + 2)),
    );
  };
  const targets = literals.map(listBigrams);
  return values
    .map((value) => {
      const bigrams = listBigrams(value);
      const scores = targets.map(
        (target) => target.intersection(bigrams).size / target.union(bigrams).size,
      );
      return { value, score: Math.max(...scores) };
    })
    .sort((left, right) => right.score - left.score || (left.value < right.value ? -1 : 1))
    .map(({ value }) => value);
}
