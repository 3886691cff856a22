import type { Column } from '@tallybus/contracts/report-data';

/** Numbers the periods of one format so that neighbours differ by one. */
export interface Calendar {
  /** NaN for a label that is not in this format. */
  ordinal(label: string): number;
  label(ordinal: number): string;
}

const dayMs = 86_400_000;
const fullDate = /^\d{4}([-/])\d\d\1\d\d(?:[ T]00:00:00(?:\.0+)?)?$/;
const yearAndPart = /^([12]\d{3})(-|\/|年|年第|[- ]?[QW]|)(\d\d?)(月|季度|周|)$/i;

const grainNames = {
  day: /(?<![a-z])day(?![a-z])|[日天]$/i,
  week: /week|周/i,
  month: /month|(?<![a-z])ym(?![a-z])|月/i,
  quarter: /quarter|qtr|季/i,
  year: /year(?!s)|(?<![a-z])(?:yr|fy)(?![a-z])|年[份度]?$/i,
};
type Grain = keyof typeof grainNames;

/** The calendar that the first label suggests. Bare numbers need a column name that says so. */
export function guessCalendar(column: Column, labels: string[]): Calendar | undefined {
  const sample = labels[0] ?? '';
  const grain = (Object.keys(grainNames) as Grain[]).find((g) => grainNames[g].test(column.name));
  if (fullDate.test(sample)) return dateCalendar(labels, grain);
  if (/^[12]\d{3}年$/.test(sample)) return counter(/^\d{4}年$/, (year) => `${year}年`);
  if (/^[12]\d{3}$/.test(sample)) return grain === 'year' ? counter(/^\d{4}$/, String) : undefined;
  if (/^\d\d?月?$/.test(sample)) return partCalendar(column, labels);
  return yearAndPartCalendar(labels, grain);
}

function counter(format: RegExp, label: (ordinal: number) => string): Calendar {
  return { label, ordinal: (text) => (format.test(text) ? Number.parseInt(text, 10) : Number.NaN) };
}

/** A period with no year, such as `MONTH(paid_at) AS month`. */
function partCalendar({ name }: Column, labels: string[]): Calendar | undefined {
  const suffix = labels[0]?.endsWith('月') ? '月' : '';
  if (!suffix && !/^(?:day|week|month|quarter|日|周|月份?|季度)$/i.test(name)) return undefined;
  const digits = labels.some((label) => /^0\d/.test(label)) ? 2 : 1;
  return counter(/^\d\d?月?$/, (part) => String(part).padStart(digits, '0') + suffix);
}

function yearAndPartCalendar(labels: string[], named: Grain | undefined): Calendar | undefined {
  const [, , joint, , suffix = ''] = yearAndPart.exec(labels[0] ?? '') ?? [];
  if (joint === undefined) return undefined;
  const grain = grainOfMarks(joint + suffix, named);
  if (grain !== 'week' && grain !== 'month' && grain !== 'quarter') return undefined;
  const perYear = grain === 'month' ? 12 : 4;
  const digits = labels.some((label) => yearAndPart.exec(label)?.[3]?.length === 1) ? 1 : 2;
  const label = (ordinal: number): string => {
    const [year, part] =
      grain === 'week'
        ? getIsoWeek(ordinal)
        : [Math.floor(ordinal / perYear), (ordinal % perYear) + 1];
    return `${year}${joint}${String(part).padStart(digits, '0')}${suffix}`;
  };
  return {
    label,
    ordinal(text) {
      const match = yearAndPart.exec(text);
      const [year, part] = [Number(match?.[1]), Number(match?.[3])];
      const ordinal = (grain === 'week' ? firstIsoWeek(year) : year * perYear) + part - 1;
      return match && label(ordinal) === text ? ordinal : Number.NaN;
    },
  };
}

function grainOfMarks(marks: string, named: Grain | undefined): Grain | undefined {
  if (/[Q季]/i.test(marks)) return 'quarter';
  if (/[W周]/i.test(marks)) return 'week';
  if (marks.includes('月')) return 'month';
  return named ?? (marks ? 'month' : undefined);
}

/** Weeks count from the epoch, a Thursday. An ISO week belongs to the year of its Thursday. */
function firstIsoWeek(year: number): number {
  return Math.ceil(Date.UTC(year, 0, 1) / dayMs / 7);
}

function getIsoWeek(week: number): [year: number, week: number] {
  const year = new Date(week * 7 * dayMs).getUTCFullYear();
  return [year, week - firstIsoWeek(year) + 1];
}

function digitsAt(text: string, start: number, end: number): number {
  let value = 0;
  for (let place = start; place < end; place++) value = value * 10 + text.charCodeAt(place) - 48;
  return value;
}

function getMonth(date: string): number {
  return digitsAt(date, 0, 4) * 12 + digitsAt(date, 5, 7) - 1;
}

function getDay(date: string): number {
  const month = digitsAt(date, 5, 7);
  if (month < 1 || month > 12) return Number.NaN;
  return Date.UTC(digitsAt(date, 0, 4), month - 1, digitsAt(date, 8, 10)) / dayMs;
}

function getLastDay(month: number): number {
  return Date.UTC(Math.floor(month / 12), (month % 12) + 1, 0) / dayMs;
}

/** Full dates may stand for weeks, months, quarters or years: the coarsest that all of them fit. */
function dateCalendar(dates: string[], named: Grain | undefined): Calendar | undefined {
  if (!dates.every((date) => fullDate.test(date))) return undefined;
  const sample = dates[0] ?? '';
  const format = (day: number): string => {
    const date = new Date(day * dayMs);
    const parts = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
    return (
      parts.map((part) => String(part).padStart(2, '0')).join(sample.charAt(4)) + sample.slice(10)
    );
  };
  const stepping = (read: typeof getDay, step: number, write: typeof format): Calendar => {
    const origin = read(sample);
    return {
      ordinal: (date) => (read(date) - origin) / step,
      label: (ordinal) => write(origin + ordinal * step),
    };
  };
  const fits = (read: typeof getDay, step: number): boolean =>
    dates.every((date) => (read(date) - read(sample)) % step === 0);

  if (named === 'day') return stepping(getDay, 1, format);
  const atStarts = dates.every((date) => digitsAt(date, 8, 10) === 1);
  if (atStarts || dates.every((date) => getDay(date) === getLastDay(getMonth(date)))) {
    const steps = named === 'month' ? [] : named === 'quarter' ? [3] : [12, 3];
    return stepping(getMonth, steps.find((step) => fits(getMonth, step)) ?? 1, (month) =>
      format(atStarts ? getLastDay(month - 1) + 1 : getLastDay(month)),
    );
  }
  return stepping(getDay, fits(getDay, 7) ? 7 : 1, format);
}
