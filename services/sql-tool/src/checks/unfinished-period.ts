import { isNumeric } from '@tallybus/answer/result-predicates';
import type { Annotation, Cell, Column } from '@tallybus/contracts/report-data';
import type { Rows } from '../drivers/read-rows.ts';

type Unit = 'day' | 'week' | 'month' | 'quarter' | 'year';

const durations: Record<Unit, Temporal.DurationLike> = {
  day: { days: 1 },
  week: { weeks: 1 },
  month: { months: 1 },
  quarter: { months: 3 },
  year: { years: 1 },
};
const midnightPattern = /^(\d{4}-\d\d-\d\d)([ T]00:00:00(\.0+)?([+-][\d:]+|Z)?)?$/;

/** The share of a period that its rows must span for it to count as complete. */
const minCoverage = 0.75;

interface Period {
  name: Unit;
  label: string;
  /** Of a week's first day. */
  weekday?: number;
}

/** States that a series of aggregates includes the period that contains `today`. */
export function annotateUnfinishedPeriod(
  rows: Rows,
  today: Temporal.PlainDate,
): Annotation | undefined {
  const period = findPeriod(rows, today);
  if (!period) return undefined;
  const { dayNumber, dayCount } = locateDay(today, period);
  const progress =
    period.name === 'day' ? 'it is today' : `today is day ${dayNumber} of ${dayCount}`;
  return {
    code: 'unfinished_period',
    message: `The ${period.name} ${period.label} is unfinished: ${progress}.`,
  };
}

/** States that the rows end early in the last period. `latestDates` has each result row's latest date. */
export function annotateDataEnd(rows: Rows, latestDates: Cell[]): Annotation | undefined {
  const texts = new Set(latestDates.map((cell) => String(cell).slice(0, 10)));
  const days = [...texts].filter((text) => /^\d{4}-(?!00)\d\d-(?!00)\d\d$/.test(text)).sort();
  const lastDay = days.at(-1);
  const period = lastDay && findPeriod(rows, Temporal.PlainDate.from(lastDay));
  if (!period || period.name === 'day') return undefined;
  const positions = days.map((day) => locateDay(Temporal.PlainDate.from(day), period));
  const [last, ...earlier] = [...new Map(positions.map((it) => [it.start, it])).values()].reverse();
  const isComplete = ({ dayNumber, dayCount }: (typeof positions)[number]): boolean =>
    dayNumber >= dayCount * (period.name === 'week' ? 5 / 7 : minCoverage);
  // In sparse data most periods end early, and the last one is no exception.
  if (!last || isComplete(last) || earlier.filter(isComplete).length <= earlier.length / 2)
    return undefined;
  const progress = `its rows end on ${lastDay}, day ${last.dayNumber} of ${last.dayCount}`;
  return {
    code: 'unfinished_period',
    message: `The ${period.name} ${period.label} is incomplete: ${progress}.`,
  };
}

function locateDay(
  day: Temporal.PlainDate,
  { name, weekday }: Period,
): { start: string; dayNumber: number; dayCount: number } {
  const start = getPeriodStart(day, name, weekday);
  const dayCount = start.until(start.add(durations[name])).days;
  return { start: start.toString(), dayNumber: start.until(day).days + 1, dayCount };
}

/** The period that contains `day`, if a column of the result is a series that lists it. */
function findPeriod({ columns, rows }: Rows, day: Temporal.PlainDate): Period | undefined {
  if (!columns.some(isNumeric)) return undefined;
  for (const [index, column] of columns.entries()) {
    const labels = listLabels(columns, rows, index);
    const period = labels.size > 1 && findLabel(column, labels, day);
    if (period) return period;
  }
  return undefined;
}

/** A year column is combined with a column of month or quarter numbers. */
function listLabels(columns: Column[], rows: Cell[][], index: number): Set<string> {
  const column = columns[index] as Column;
  if (isNumeric(column) && !/year|yr|month|week|period|^y$|年|月/i.test(column.name))
    return new Set();
  if (!/^(19|20)\d\d/.test(String(rows.find((row) => row[index] !== null)?.[index])))
    return new Set();
  const findPart = (pattern: RegExp): number =>
    columns.findIndex(
      ({ name }, other) => pattern.test(name) && /^\d\d?$/.test(String(rows[0]?.[other])),
    );
  const [month, quarter] = [
    findPart(/^(\w+_)?(month|mo|m|月份?)(\(.*)?$/i),
    findPart(/^(\w+_)?(quarter|qtr|q|季度)(\(.*)?$/i),
  ];
  const toLabel = (row: Cell[]): string => {
    const label = String(row[index]);
    if (label.length > 4) return label;
    if (month >= 0) return `${label}-${String(row[month]).padStart(2, '0')}`;
    return quarter >= 0 ? `${label}-Q${row[quarter]}` : label;
  };
  return new Set(rows.filter((row) => row[index] !== null).map(toLabel));
}

function findLabel(
  column: Column,
  labels: Set<string>,
  date: Temporal.PlainDate,
): Period | undefined {
  const [year, month, week] = [date.year, date.month, date.weekOfYear].map((part) =>
    String(part).padStart(2, '0'),
  );
  const quarter = Math.ceil(date.month / 3);
  const weekLabels = [
    `${date.yearOfWeek}-W${week}`,
    `${date.yearOfWeek}-${week}`,
    `${date.yearOfWeek}${week}`,
  ];
  const spellings: [Unit, (string | undefined)[]][] = [
    ['week', /week|周/i.test(column.name) ? weekLabels : weekLabels.slice(0, 1)],
    [
      'month',
      ['-', '/', '']
        .map((separator) => `${year}${separator}${month}`)
        .concat(`${year}年${month}月`),
    ],
    ['quarter', ['-', ' ', ''].map((separator) => `${year}${separator}Q${quarter}`)],
    ['year', [year]],
  ];
  for (const [name, candidates] of spellings) {
    const label = candidates.find((candidate) => candidate && labels.has(candidate));
    if (label) return { name, label };
  }

  const days = [...labels].map((label) => midnightPattern.exec(label)?.[1] ?? '');
  if (days.some((day) => Number.isNaN(Date.parse(day)))) return undefined;
  const startsAll = (pattern: RegExp): boolean => days.every((day) => pattern.test(day));
  const weekdays = new Set(days.map((day) => new Date(day).getUTCDay()));
  const [weekday] = weekdays;
  let name: Unit = weekdays.size === 1 ? 'week' : 'day';
  if (startsAll(/-01$/)) name = 'month';
  if (startsAll(/-(01|04|07|10)-01$/)) name = 'quarter';
  if (startsAll(/-01-01$/)) name = 'year';
  const label = getPeriodStart(date, name, weekday).toString();
  return days.includes(label)
    ? { name, label: name === 'day' ? label : `from ${label}`, weekday }
    : undefined;
}

function getPeriodStart(day: Temporal.PlainDate, unit: Unit, weekday = 1): Temporal.PlainDate {
  if (unit === 'day') return day;
  if (unit === 'week') return day.subtract({ days: (day.dayOfWeek - weekday + 7) % 7 });
  const monthCount = { month: 1, quarter: 3, year: 12 }[unit];
  return day.with({ month: day.month - ((day.month - 1) % monthCount), day: 1 });
}
