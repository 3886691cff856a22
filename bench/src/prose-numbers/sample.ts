import type { Cell, Column, ReportData } from '@tallybus/contracts/report-data';

/** Right prose about some evidence. « and » enclose each amount; other digits are dates or ids. */
export interface Sample {
  question: string;
  results: ReportData[];
  /** Passages and tool output. */
  texts?: string[];
  en: string[];
  zh: string[];
}

const additiveTypes: Record<string, Column['type']> = { sum: 'decimal', count: 'integer' };

/** `columns` is a list of `name:type`, where `sum` and `count` are additive. */
export function createResult(columns: string, rows: Cell[][]): ReportData {
  return {
    id: columns,
    columns: columns.split(' ').map((column) => {
      const [name = '', type = ''] = column.split(':');
      return {
        name,
        type: additiveTypes[type] ?? (type as Column['type']),
        additive: type in additiveTypes || undefined,
      };
    }),
    rows,
    rowCount: rows.length,
    truncated: false,
    sql: columns.includes(':decimal') ? 'SELECT AVG(x)' : '',
    filters: [],
    queriedAt: '2026-09-15T00:00:00Z',
  };
}
