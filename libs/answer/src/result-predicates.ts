import type { Column, ReportData } from '@tallybus/contracts/report-data';

export function isNumeric({ type }: Column): boolean {
  return type === 'integer' || type === 'decimal' || type === 'float';
}

/** An aggregate over no rows gives one row of NULLs, which is no data either. */
export function hasNoData({ rows }: ReportData): boolean {
  return rows.every((row) => row.every((cell) => cell === null));
}

/** The messages of the checks that found a fault. */
export function listWarnings({ checks = [] }: ReportData): string[] {
  return checks.filter(({ status }) => status === 'warning').map(({ message }) => message);
}

export interface ResultNotice {
  level: 'warning' | 'not_run' | 'note';
  message: string;
}

/** What a reader must see before the rows: warnings, then checks that did not run, then annotations. */
export function listResultNotices({ checks = [], annotations = [] }: ReportData): ResultNotice[] {
  return [
    ...(['warning', 'not_run'] as const).flatMap((level) =>
      checks.filter(({ status }) => status === level).map(({ message }) => ({ level, message })),
    ),
    ...annotations.map(({ message }) => ({ level: 'note' as const, message })),
  ];
}
