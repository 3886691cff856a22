import type { Grain } from '@tallybus/contracts/report-definition';
import type { ReportSql } from '../definition.ts';

const bucketFormats: Record<Grain, string> = {
  day: 'YYYY-MM-DD',
  week: 'IYYY-"W"IW',
  month: 'YYYY-MM',
  quarter: 'YYYY-"Q"Q',
  year: 'YYYY',
};

export const postgresReportSql: ReportSql = {
  instantTypePattern: /with time zone/i,
  nullOrdering: 'nulls-last-clause',
  formatBucket: (time, grain) => `TO_CHAR(${time}, '${bucketFormats[grain]}')`,
  addMinutes: (time, minutes) =>
    `(CAST(${time} AS timestamp) + (${minutes}) * INTERVAL '1 minute')`,
  addInterval: (time, count, grain) =>
    `(${time} + INTERVAL '${grain === 'quarter' ? `${count * 3} month` : `${count} ${grain}`}')`,
  buildScalePrefix: (multiplier) => `${multiplier}.0 * `,
  castForRounding: (value) => `CAST(${value} AS numeric)`,
};
