import type { Grain } from '@tallybus/contracts/report-definition';
import { DateTime } from 'luxon';
import { type DateRange, getEnclosingRange } from '../calendar.ts';
import { chineseNumber, parseNumber } from './numbers.ts';

/** A parsed calendar range whose year or month may be missing. */
export interface NamedRange {
  year?: number;
  /** Set for "last year" and its like, in place of `year`. */
  yearsAgo?: number;
  half?: number;
  quarter?: number;
  month?: number;
  day?: number;
}

const months = `jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)?
  sep(?:t|tember)? oct(?:ober)? nov(?:ember)? dec(?:ember)?`.split(/\s+/);
const ordinals = ['first|1st', 'second|2nd', 'third|3rd', 'fourth|4th'];
const yearsAgo = ['this year|今年|本年', 'last year|去年', '前年'];

const digitsOfYear = String.raw`(?:19|20)\d\d`;
const year = `(?<year>${digitsOfYear}(?!\\d)|this year|last year)`;
const ofYear = `(?:(?:,? ?| of | in |[-/])${year})?`;
const month = `(?<month>${months.join('|')})(?![a-z])\\.?`;
const day = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?(?![\da-z])`;
const ordinal = ordinals.join('|');
const number = String.raw`\d\d?|${chineseNumber}`;
const chineseYear = `(?<year>(?:${digitsOfYear}|[一二][〇零一二三四五六七八九]{3}) ?年|今年|本年|去年|前年)`;
const inYear = `(?:${chineseYear}的? ?)?`;

const forms = [
  String.raw`${year}[-/.](?<month>\d\d?)(?:[-/.](?<day>\d\d?))?(?!\d)`,
  String.raw`(?<month>\d\d?)/${year}`,
  `(?:month of )?${month}(?: ${day})?${ofYear}`,
  `${day} (?:of )?${month}${ofYear}`,
  `${year} ${month}`,
  `q(?<quarter>[1-4])${ofYear}`,
  `h(?<half>[12])${ofYear}`,
  `${year}[- ]?(?:q(?<quarter>[1-4])|h(?<half>[12]))`,
  `(?:(?<quarter>${ordinal}) quarter|(?<half>${ordinal}) half)${ofYear}`,
  `(?:(?<=(?:the|for|in) )(?:calendar |full )?year (?:of )?|all of |whole of )?${year}`,
  `${inYear}(?<month>${number}) ?月份?(?: ?(?<day>${number}) ?[日号])?`,
  `${inYear}(?:第? ?(?<quarter>[1-4一二三四]) ?季度?|q(?<shortQuarter>[1-4]))`,
  `${inYear}(?<half>[上下])半年`,
  `${chineseYear}(?:度|全年)?`,
].map((form) => new RegExp(form, 'iy'));

/** A range end that inherits its month from the start, as in "August 1 to 15, 2026". */
const dayOnlyPattern = new RegExp(`${day}${ofYear}(?: ?[日号])?`, 'iy');

export interface TextMatch<Value> {
  value: Value;
  end: number;
}

export function matchAt(pattern: RegExp, text: string, start: number): RegExpExecArray | null {
  pattern.lastIndex = start;
  return pattern.exec(text);
}

export function selectLongestMatch<Value>(
  found: (TextMatch<Value> | undefined)[],
): TextMatch<Value> | undefined {
  return found.reduce((best, one) => (one && one.end > (best?.end ?? 0) ? one : best), undefined);
}

export function matchNamedRange(
  text: string,
  start: number,
  { afterDay = false } = {},
): TextMatch<NamedRange> | undefined {
  return selectLongestMatch(
    (afterDay ? [...forms, dayOnlyPattern] : forms).map((form) => {
      const match = matchAt(form, text, start);
      return match
        ? { value: parseMatchGroups(match.groups ?? {}), end: form.lastIndex }
        : undefined;
    }),
  );
}

function findPatternPosition(patterns: string[], text: string): number | undefined {
  const index = patterns.findIndex((pattern) => new RegExp(`^(?:${pattern})$`, 'i').test(text));
  return index < 0 ? undefined : index + 1;
}

function parseMatchGroups(groups: Record<string, string | undefined>): NamedRange {
  const read = (text: string | undefined, names: string[]): number | undefined =>
    text === undefined ? undefined : (findPatternPosition(names, text) ?? parseNumber(text));
  const relative = groups.year && findPatternPosition(yearsAgo, groups.year);
  return {
    year: relative ? undefined : read(groups.year?.replace(/ ?年/, ''), []),
    yearsAgo: relative ? relative - 1 : undefined,
    half: read(groups.half, [`${ordinals[0]}|上`, `${ordinals[1]}|下`, ...ordinals.slice(2)]),
    quarter: read(groups.quarter ?? groups.shortQuarter, ordinals),
    month: read(groups.month, months),
    day: read(groups.day, []),
  };
}

/** Undefined for a date that the calendar lacks, such as 30 February. */
export function getRangeInYear(named: NamedRange, inYear: number): DateRange | undefined {
  const { half, quarter, month, day } = named;
  const first = month ?? (quarter ? quarter * 3 - 2 : half ? half * 6 - 5 : 1);
  const start = DateTime.utc(inYear, first, day ?? 1);
  if (!start.isValid) return undefined;
  if (half) return { start, end: start.plus({ months: 6 }) };
  const grain: Grain = day ? 'day' : month ? 'month' : quarter ? 'quarter' : 'year';
  return getEnclosingRange(start, grain);
}
