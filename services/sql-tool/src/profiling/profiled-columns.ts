import type { Table } from '@tallybus/sql/analysis/table';
import { isSensitiveColumn } from '../catalog/sensitive-columns.ts';
import { isText } from '../catalog/type-family.ts';

export type ColumnKind = 'text' | 'integer' | 'number' | 'date' | 'boolean';

export interface ProfiledColumn {
  name: string;
  kind: ColumnKind;
}

const maxColumns = 200;

const kindPatterns: [ColumnKind, RegExp][] = [
  ['integer', /^((tiny|small|medium|big)?int(eger)?|year)\b/],
  ['number', /^(decimal|numeric|float|double|real)/],
  ['date', /^(date|datetime|timestamp)\b/],
  ['boolean', /^boolean/],
];

/** Excludes contact and credential columns, arrays, and types without a useful summary. */
export function listProfiledColumns(table: Table): ProfiledColumn[] {
  return table.columns
    .filter((column) => !column.type.endsWith(']') && !isSensitiveColumn(column, table.name))
    .flatMap((column): ProfiledColumn[] => {
      const kind = isText(column)
        ? 'text'
        : kindPatterns.find(([, pattern]) => pattern.test(column.type))?.[0];
      return kind ? [{ name: column.name, kind }] : [];
    })
    .slice(0, maxColumns);
}
