import type { Grain } from '@tallybus/contracts/report-definition';
import type { ReportSql } from '../definition.ts';

const bucketFormats: Record<Exclude<Grain, 'quarter'>, string> = {
  day: '%Y-%m-%d',
  week: '%x-W%v',
  month: '%Y-%m',
  year: '%Y',
};

export const mysqlReportSql: ReportSql = {
  instantTypePattern: /^timestamp/i,
  nullOrdering: 'is-null-key',
  formatBucket: (time, grain) =>
    grain === 'quarter'
      ? `CONCAT(YEAR(${time}), '-Q', QUARTER(${time}))`
      : `DATE_FORMAT(${time}, '${bucketFormats[grain]}')`,
  addMinutes: (time, minutes) => `DATE_ADD(${time}, INTERVAL ${minutes} MINUTE)`,
  addInterval: (time, count, grain) =>
    `DATE_ADD(${time}, INTERVAL ${count} ${grain.toUpperCase()})`,
  buildScalePrefix: (multiplier) => (multiplier === 1 ? '' : `${multiplier} * `),
  castForRounding: (value) => value,
};
