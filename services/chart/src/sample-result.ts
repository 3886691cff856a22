import type { Cell, Column, ReportData } from '@tallybus/contracts/report-data';

/** A result for tests. A column is `name:type` or `name:type:unit`; a leading `+` makes it additive. */
export function sampleResult(
  columns: string[],
  rows: Cell[][],
  overrides: Partial<ReportData> = {},
): ReportData {
  return {
    id: 'r1',
    columns: columns.map((column) => {
      const [name = '', type, unit] = column.replace(/^\+/, '').split(':');
      return { name, type: type as Column['type'], unit, additive: column.startsWith('+') };
    }),
    rows,
    rowCount: rows.length,
    truncated: false,
    sql: '',
    filters: [],
    queriedAt: '2026-09-01T00:00:00Z',
    ...overrides,
  };
}
