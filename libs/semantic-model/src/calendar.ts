import type { Grain } from '@tallybus/contracts/report-definition';
import type { Period } from '@tallybus/contracts/report-request';
import { DateTime } from 'luxon';

/** Calendar days from `start` (inclusive) to `end` (exclusive), in UTC to avoid DST shifts. */
export interface DateRange {
  start: DateTime;
  end: DateTime;
}

export interface Step {
  grain: Grain;
  count: number;
}

export function parseDay(text: string): DateTime {
  return DateTime.fromISO(text.slice(0, 10), { zone: 'utc' });
}

export function formatIsoDay(day: DateTime): string {
  return day.toISODate() ?? '';
}

export function getToday(zone: string): DateTime {
  return parseDay(formatIsoDay(DateTime.now().setZone(zone)));
}

/** The current clock time in `zone`, held in UTC like the bounds of a `DateRange`. */
export function getClockTime(zone: string): DateTime {
  return DateTime.now().setZone(zone).setZone('utc', { keepLocalTime: true });
}

/** The day, week, month, quarter or year that holds `day`. Weeks begin on Monday. */
export function getEnclosingRange(day: DateTime, grain: Grain): DateRange {
  const start = day.startOf(grain);
  return { start, end: start.plus({ [grain]: 1 }) };
}

export function toPeriod({ start, end }: Partial<DateRange>): Period {
  return { ...(start && { from: formatIsoDay(start) }), ...(end && { to: formatIsoDay(end) }) };
}

export function toDateRange({ from, to }: Period = {}): Partial<DateRange> {
  return { start: from ? parseDay(from) : undefined, end: to ? parseDay(to) : undefined };
}

export function isClosed(span: Partial<DateRange>): span is DateRange {
  return span.start !== undefined && span.end !== undefined;
}

/** In months where the span is made of whole ones, since months differ in length. */
export function getRangeLength({ start, end }: DateRange): Step {
  return start.day === 1 && end.day === 1
    ? { grain: 'month', count: end.diff(start, 'months').months }
    : { grain: 'day', count: end.diff(start, 'days').days };
}

export function stepBack({ start, end }: DateRange, { grain, count }: Step): DateRange {
  const subtractStep = (day: DateTime): DateTime => {
    const earlier = day.minus({ [grain]: count });
    // A day that the earlier month lacks, such as 29 February, lies past that month's end.
    const clipped = grain !== 'day' && grain !== 'week' && earlier.day !== day.day;
    return clipped ? earlier.plus({ days: 1 }).startOf('day') : earlier;
  };
  return { start: subtractStep(start), end: subtractStep(end) };
}

export function isSameRange(one: Partial<DateRange>, other: Partial<DateRange>): boolean {
  return (
    one.start?.toMillis() === other.start?.toMillis() &&
    one.end?.toMillis() === other.end?.toMillis()
  );
}
