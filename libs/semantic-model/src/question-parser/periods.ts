import type { DateTime } from 'luxon';
import type { DateRange } from '../calendar.ts';
import {
  getRangeInYear,
  matchAt,
  matchNamedRange,
  type NamedRange,
  selectLongestMatch,
  type TextMatch,
} from './named-ranges.ts';
import { matchRelativeRange } from './relative-ranges.ts';
import { normalize } from './tokens.ts';

export interface Clock {
  today: DateTime;
  /** The default year for a period without one, such as "September". */
  year?: number;
}

type RangeEndpoint = NamedRange | DateRange;

const periodPrefix =
  /(?:(?<word>from|between|since|starting(?: from| in)?|before|after|through|up to) |(?<sign>从|自从|自|截至|截止到?) ?)?(?:the )?/iy;
const rangeSign = / ?(?:-|–|—|~|到|至) ?| (?:to|through|thru|until|till) (?:the )?/iy;
const betweenSign = / and (?:the )?/iy;
const periodSuffix =
  / ?(?:(?<since>以来|至今|起|开始|到现在|onwards?|to date)|(?<before>之前|以前)|(?<after>之后|以后))/iy;
const monthRange = /(?:(\d{4}) ?年 ?)?(\d\d?) ?[-~到至] ?(\d\d?) ?月份?/y;

/** The longest period that begins at `start`. A range includes the whole of its last part. */
export function matchPeriod(
  text: string,
  start: number,
  clock: Clock,
): TextMatch<Partial<DateRange>> | undefined {
  const prefix = matchAt(periodPrefix, text, start);
  const word = (prefix?.groups?.word ?? prefix?.groups?.sign ?? '').toLowerCase();
  const from = start + (prefix?.[0].length ?? 0);
  const first = matchPoint(text, from, clock);
  const mayBeRange = ['', 'from', 'between', '从', '自'].includes(word);
  return selectLongestMatch([
    mayBeRange ? matchMonthRange(text, from, clock) : undefined,
    mayBeRange && first ? matchRangeFrom(first, text, word === 'between', clock) : undefined,
    first && applyPeriodBounds(first, text, word, clock),
  ]);
}

/** A text that is one period and nothing else. */
export function readPeriod(words: string, clock: Clock): Partial<DateRange> | undefined {
  const text = normalize(words);
  const found = matchPeriod(text, 0, clock);
  return found?.end === text.length ? found.value : undefined;
}

function matchPoint(
  text: string,
  start: number,
  { today }: Clock,
  afterDay = false,
): TextMatch<RangeEndpoint> | undefined {
  return selectLongestMatch<RangeEndpoint>([
    matchNamedRange(text, start, { afterDay }),
    matchRelativeRange(text, start, today),
  ]);
}

function getExplicitYear(point: RangeEndpoint, { today }: Clock): number | undefined {
  if ('start' in point) return point.start.year;
  return point.yearsAgo === undefined ? point.year : today.year - point.yearsAgo;
}

/** A missing year defaults to `clock.year`, or else to the latest occurrence that has begun. */
function resolvePoint(point: RangeEndpoint, clock: Clock): DateRange | undefined {
  if ('start' in point) return point;
  const year = getExplicitYear(point, clock) ?? clock.year;
  if (year !== undefined) return getRangeInYear(point, year);
  const current = getRangeInYear(point, clock.today.year);
  return current && current.start <= clock.today
    ? current
    : getRangeInYear(point, clock.today.year - 1);
}

function applyPeriodBounds(
  point: TextMatch<RangeEndpoint>,
  text: string,
  word: string,
  clock: Clock,
): TextMatch<Partial<DateRange>> | undefined {
  const span = resolvePoint(point.value, clock);
  if (!span || word === 'between') return undefined;
  const suffix = matchAt(periodSuffix, text, point.end);
  const end = point.end + (suffix?.[0].length ?? 0);
  if (/^(before|through|up to|截|after)/.test(word)) {
    if (word === 'after') return { value: { start: span.end }, end: point.end };
    return { value: { end: word === 'before' ? span.start : span.end }, end: point.end };
  }
  if (suffix?.groups?.before) return { value: { end: span.start }, end };
  if (suffix?.groups?.after) return { value: { start: span.end }, end };
  if (suffix || /^(since|starting|自|从)/.test(word)) return { value: { start: span.start }, end };
  return { value: span, end };
}

function matchRangeFrom(
  first: TextMatch<RangeEndpoint>,
  text: string,
  between: boolean,
  clock: Clock,
): TextMatch<DateRange> | undefined {
  const sign = matchAt(between ? betweenSign : rangeSign, text, first.end);
  const startsOnDay = 'day' in first.value && first.value.day !== undefined;
  const last = sign && matchPoint(text, first.end + sign[0].length, clock, startsOnDay);
  const value = last && joinRange(first.value, last.value, clock);
  return value ? { value, end: last.end } : undefined;
}

function matchMonthRange(
  text: string,
  start: number,
  clock: Clock,
): TextMatch<DateRange> | undefined {
  const match = matchAt(monthRange, text, start);
  if (!match) return undefined;
  const first = { year: match[1] ? Number(match[1]) : undefined, month: Number(match[2]) };
  const value = joinRange(first, { month: Number(match[3]) }, clock);
  return value && { value, end: start + match[0].length };
}

/** An end without a year takes the other's, or the next one over if the range passes New Year. */
function joinRange(
  first: RangeEndpoint,
  lastPoint: RangeEndpoint,
  clock: Clock,
): DateRange | undefined {
  const lacksMonth = 'day' in lastPoint && lastPoint.day && !lastPoint.month && 'month' in first;
  const last = lacksMonth ? { ...lastPoint, month: first.month } : lastPoint;
  const resolveInYear = (point: RangeEndpoint, year: number): DateRange | undefined =>
    resolvePoint(point, { ...clock, year });
  const lastYear = getExplicitYear(last, clock);
  let [from, to] = [resolvePoint(first, clock), resolvePoint(last, clock)];
  if (lastYear === undefined && from) {
    to = resolveInYear(last, from.start.year);
    if (to && to.end <= from.start && !lacksMonth) to = resolveInYear(last, from.start.year + 1);
  } else if (lastYear !== undefined && to) {
    from = resolveInYear(first, lastYear);
    if (from && from.start >= to.end && !lacksMonth) from = resolveInYear(first, lastYear - 1);
  }
  return from && to && from.start < to.end ? { start: from.start, end: to.end } : undefined;
}
