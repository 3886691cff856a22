import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDay, stepBack, toPeriod } from '../calendar.ts';
import { readPeriod } from './periods.ts';

function period(words, today = '2026-10-15') {
  const span = readPeriod(words, { today: parseDay(today) });
  return span && `${toPeriod(span).from ?? ''}/${toPeriod(span).to ?? ''}`;
}

test.each(
  Object.entries({
    '2026-08-01/2026-09-01':
      'August 2026|aug. 2026|2026-08|08/2026|August|the month of August|2026 年 8 月|二〇二六年八月份|今年8月|August this year|上上个月',
    '2025-12-01/2026-01-01': 'December|12月|去年12月|December last year',
    '2026-07-01/2026-10-01':
      'Q3|2026 Q3|2026Q3|third quarter of 2026|2026年第三季度|三季度|last quarter|上季度|July to September 2026|between July and September|2026年7月到9月|7-9月|last 3 months',
    '2026-01-01/2026-07-01': 'H1 2026|first half of 2026|2026年上半年',
    '2025-01-01/2026-01-01': '2025|last year|去年|2025年度',
    '2026-09-16/2026-10-16': 'last 30 days|past thirty days|最近30天|近三十天|最近一个月',
    '2025-10-01/2026-10-01': 'the last 12 months|过去12个月',
    '2026-10-05/2026-10-12': 'last week|上周',
    '2026-01-01/2026-10-16': 'YTD|year to date|年初至今',
    '2026-08-31/2026-09-01': '2026-08-31|31 August 2026|August 31st, 2026|2026年8月31日',
    '2026-08-01/2026-08-16': 'August 1-15, 2026|from 2026-08-01 to 2026-08-15|8月1日至15日',
    '2025-11-01/2026-03-01': 'November to February 2026|November 2025 through February',
    '2024-02-29/2024-03-01': 'February 29, 2024',
    '2026-08-01/': 'since August|8月以来|after July 2026',
    '/2026-08-01': 'before August 2026|8月之前|through July|截至7月',
  }).flatMap(([expected, phrases]) => phrases.split('|').map((words) => [words, expected])),
)('%s is %s', (words, expected) => {
  expect(period(words)).toBe(expected);
});

test.each([
  'February 29, 2026',
  '2026-13',
  '2026-08-00',
  '0月',
  '03/04/2026',
  'Q5',
  'third half of 2026',
  'last 0 days',
  'September 2026 to July 2026',
  'August 15-1, 2026',
])('%s is no period', (words) => expect(period(words)).toBeUndefined());

test('a month is whole when it is asked for on the 31st', () => {
  expect(period('上个月', '2024-03-31')).toBe('2024-02-01/2024-03-01');
  expect(period('2026年9月', '2026-10-31')).toBe('2026-09-01/2026-10-01');
});

test('a year before a leap day there is no day', () => {
  const back = (from, to) =>
    toPeriod(stepBack({ start: parseDay(from), end: parseDay(to) }, { grain: 'year', count: 1 }));
  expect(back('2024-02-28', '2024-02-29')).toEqual({ from: '2023-02-28', to: '2023-03-01' });
  expect(back('2024-02-29', '2024-03-01')).toEqual({ from: '2023-03-01', to: '2023-03-01' });
});

test('any month reads the same in both languages on any day', async () => {
  const day = fc
    .integer({ min: 0, max: 20_000 })
    .map((days) => parseDay('1990-01-01').plus({ days }));
  await fc.assert(
    fc.property(day, day, (asked, today) => {
      const first = asked.startOf('month');
      for (const format of ['LLLL yyyy', 'yyyy年M月', 'yyyy-MM']) {
        expect(period(asked.toFormat(format, { locale: 'en-US' }), today.toISODate())).toBe(
          `${first.toISODate()}/${first.plus({ months: 1 }).toISODate()}`,
        );
      }
    }),
    { seed: 6, numRuns: 50 },
  );
});
