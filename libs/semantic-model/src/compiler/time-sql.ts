import type { Grain } from '@tallybus/contracts/report-definition';
import { dialects } from '@tallybus/sql/dialects/registry';
import { DateTime, IANAZone } from 'luxon';
import type { BoundReport, BoundTime } from '../bound-report.ts';
import { type DateRange, formatIsoDay, type Step } from '../calendar.ts';
import type { Statement } from './statement.ts';

const minuteMs = 60_000;
const weekMs = 7 * 24 * 60 * minuteMs;
const storedFormat = 'yyyy-MM-dd HH:mm:ss';

const labelFormats: Record<Grain, string> = {
  day: 'yyyy-MM-dd',
  week: "kkkk-'W'WW",
  month: 'yyyy-MM',
  quarter: "yyyy-'Q'q",
  year: 'yyyy',
};

export function formatBucketLabel(day: DateTime, grain: Grain): string {
  return day.toFormat(labelFormats[grain], { locale: 'en-US' });
}

export function buildBucketSql({ dialect }: Statement, time: string, grain: Grain): string {
  return dialects[dialect].reportSql.formatBucket(time, grain);
}

/** Whether stored times read differently on the report's clock. A date has no zone. */
export function crossesZones({ time, zone }: BoundReport): boolean {
  return time?.column.kind === 'datetime' && time.storedIn !== zone;
}

/** The bounds are moved to the stored zone, and the column is not converted, so its index is usable. */
export function buildRangeSql(statement: Statement, { start, end }: Partial<DateRange>): string[] {
  const { time, zone } = statement.report;
  if (!time) return [];
  const bound = (day: DateTime, operator: string): string => {
    const midnight = day.setZone(zone, { keepLocalTime: true });
    const text = time.column.kind === 'date' ? formatIsoDay(day) : formatStoredTime(midnight, time);
    return `${statement.column(time.column)} ${operator} ${statement.value(text)}`;
  };
  return [...(start ? [bound(start, '>=')] : []), ...(end ? [bound(end, '<')] : [])];
}

/** The time column on the report's clock. Few servers have zone tables, so offsets are written out. */
export function buildLocalTimeSql(
  statement: Statement,
  time: BoundTime,
  span: Partial<DateRange>,
): string {
  const column = statement.column(time.column);
  if (!crossesZones(statement.report) || !span.start || !span.end) return column;
  const [first, ...changes] = listOffsetChanges(span as DateRange, statement.report.zone, time);
  // The latest comes first, since CASE takes the first branch that holds.
  const branches = changes
    .toReversed()
    .map(({ from, minutes }) => `WHEN ${column} >= '${from}' THEN ${minutes}`);
  const shift =
    branches.length > 0 ? `CASE ${branches.join(' ')} ELSE ${first?.minutes} END` : first?.minutes;
  return dialects[statement.dialect].reportSql.addMinutes(column, String(shift));
}

export function buildShiftedTimeSql(
  { dialect }: Statement,
  time: string,
  { grain, count }: Step,
): string {
  return dialects[dialect].reportSql.addInterval(time, count, grain);
}

export function buildNotLeapDaySql(time: string): string {
  return `NOT (EXTRACT(MONTH FROM ${time}) = 2 AND EXTRACT(DAY FROM ${time}) = 29)`;
}

/** The report's calendar day of a time as the database shows it. */
export function getReportDay(report: BoundReport, stored: string): string {
  if (!crossesZones(report)) return stored.slice(0, 10);
  const instant = DateTime.fromFormat(stored.slice(0, 19), storedFormat, {
    zone: report.time?.storedIn,
  });
  return formatIsoDay(instant.setZone(report.zone));
}

function formatStoredTime(instant: DateTime, { storedIn }: BoundTime): string {
  return instant.setZone(storedIn).toFormat(storedFormat, { locale: 'en-US' });
}

/** How far the report's clock is ahead of the stored one, from each moment at which that changes. */
function listOffsetChanges(
  span: DateRange,
  zone: string,
  time: BoundTime,
): { from: string; minutes: number }[] {
  const [local, stored] = [IANAZone.create(zone), IANAZone.create(time.storedIn)];
  const getOffsetAt = (ms: number): number => Math.round(local.offset(ms) - stored.offset(ms));
  const [start = 0, end = 0] = [span.start, span.end].map((day) =>
    day.setZone(zone, { keepLocalTime: true }).toMillis(),
  );
  const shifts = [{ from: '', minutes: getOffsetAt(start) }];
  for (let before = start; before < end; ) {
    const minutes = shifts.at(-1)?.minutes;
    let after = Math.min(before + weekMs, end);
    if (getOffsetAt(after) !== minutes) {
      while (after - before > minuteMs) {
        const middle = before + Math.floor((after - before) / minuteMs / 2) * minuteMs;
        if (middle === before) break;
        if (getOffsetAt(middle) === minutes) before = middle;
        else after = middle;
      }
      shifts.push({
        from: formatStoredTime(DateTime.fromMillis(after), time),
        minutes: getOffsetAt(after),
      });
    }
    before = after;
  }
  return shifts;
}
