import type { ChartOption } from '@tallybus/contracts/chart';
import type { Usage } from '@tallybus/contracts/events';
import type { UsageRow } from '@tallybus/gateway/api-types';

export type Measure = keyof Usage | 'runs';

const dayMs = 86_400_000;
const getDay = (time: number): string => new Date(time).toISOString().slice(0, 10);

/** The browser's calendar day, so many days ago. */
export function daysAgo(count: number): string {
  return getDay(Date.now() - new Date().getTimezoneOffset() * 60_000 - count * dayMs);
}

/** Every day from the first until today, or until a later one that the server has reached. */
export function daysFrom(first: string, rows: UsageRow[]): string[] {
  const last = Math.max(Date.parse(daysAgo(0)), ...rows.map(({ day }) => Date.parse(day ?? first)));
  const start = Date.parse(first);
  return Array.from({ length: (last - start) / dayMs + 1 }, (_, index) =>
    getDay(start + index * dayMs),
  );
}

/** Stacked bars, one for each day. A day without a row had no runs, so it is zero. */
export function dailyChart(
  days: string[],
  rows: UsageRow[],
  measures: [Measure, string][],
): ChartOption {
  const byDay = new Map(rows.map((row) => [row.day, row]));
  return {
    color: ['#4c6ef5', '#f59f00'],
    grid: { left: 4, right: 4, top: 32, bottom: 4 },
    legend: { show: measures.length > 1, top: 0, right: 0 },
    tooltip: { trigger: 'axis', confine: true },
    xAxis: { type: 'category', data: days.map((day) => day.slice(5)) },
    yAxis: { type: 'value', minInterval: 1 },
    series: measures.map(([measure, name]) => ({
      type: 'bar',
      name,
      stack: 'all',
      barMaxWidth: 32,
      data: days.map((day) => byDay.get(day)?.[measure] ?? 0),
    })),
  };
}
