import type { Grain } from '@tallybus/contracts/report-definition';
import type { DateTime } from 'luxon';
import { type DateRange, getEnclosingRange } from '../calendar.ts';
import { matchAt, selectLongestMatch, type TextMatch } from './named-ranges.ts';
import { parseNumber, smallNumber } from './numbers.ts';

const grainWords: Record<string, Grain> = {
  天: 'day',
  日: 'day',
  周: 'week',
  星期: 'week',
  月: 'month',
  季度: 'quarter',
  季: 'quarter',
  年: 'year',
  w: 'week',
  m: 'month',
  q: 'quarter',
  y: 'year',
};

const unit = '(?<unit>day|week|month|quarter|year)';
const chineseUnit = '个?(?<unit>周|星期|月|季度|季)';
const count = `(?<count>${smallNumber})`;

type RangeResolver = (today: DateTime, grain: Grain, count: number) => DateRange;

function createOffsetResolver(units: number): RangeResolver {
  return (today, grain) => getEnclosingRange(today.minus({ [grain]: units }), grain);
}

const toDate: RangeResolver = (today, grain) => ({
  start: today.startOf(grain),
  end: today.plus({ days: 1 }),
});

/** Days and weeks end today. Several months, quarters or years are whole ones, fit for a series. */
const recent: RangeResolver = (today, grain, units) => {
  const rolling = grain === 'day' || grain === 'week' || units === 1;
  const end = rolling ? today.plus({ days: 1 }) : today.startOf(grain);
  return { start: end.minus({ [grain]: units }), end };
};

const forms: [string, RangeResolver][] = [
  ['today|今天|今日', createOffsetResolver(0)],
  ['yesterday|昨天|昨日', createOffsetResolver(1)],
  ['day before yesterday|前天', createOffsetResolver(2)],
  [`(?:this|current) ${unit}`, createOffsetResolver(0)],
  [`(?:本|这|当)${chineseUnit}`, createOffsetResolver(0)],
  [`(?:last|previous|prior) ${unit}`, createOffsetResolver(1)],
  [`上一?${chineseUnit}`, createOffsetResolver(1)],
  [`上上${chineseUnit}`, createOffsetResolver(2)],
  [`(?:this )?${unit} to date`, toDate],
  ['(?<unit>[wmqy])td', toDate],
  ['(?<unit>年|月)初(?:至今|以来|到现在)', toDate],
  [`(?:last|past|previous|trailing) ${count}[ -]${unit}s?`, recent],
  [`past ${unit}`, recent],
  [`(?:最近|近|过去)的? ?${count} ?个?(?<unit>天|日|周|星期|月|季度|年)[内来]?`, recent],
  ['(?:最近|近|过去)半年', (today) => recent(today, 'month', 6)],
];

const patterns = forms.map(([form, reckon]) => ({ pattern: new RegExp(form, 'iy'), reckon }));

/** A span that counts from today, such as "last month" or "最近30天". */
export function matchRelativeRange(
  text: string,
  start: number,
  today: DateTime,
): TextMatch<DateRange> | undefined {
  return selectLongestMatch(
    patterns.map(({ pattern, reckon }) => {
      const match = matchAt(pattern, text, start);
      if (!match) return undefined;
      const word = match.groups?.unit?.toLowerCase() ?? 'day';
      const units = parseNumber(match.groups?.count ?? '1');
      const value = reckon(today, grainWords[word] ?? (word as Grain), units);
      return units > 0 ? { value, end: pattern.lastIndex } : undefined;
    }),
  );
}
