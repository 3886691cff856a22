import type { ChartInput } from './chart-input.ts';
import { quote, refuse } from './refuse.ts';

/** Middle tones, which show on light and dark backgrounds. */
// biome-ignore format: a row reads better than a column
export const palette = [
  '#4c78d9', '#f08c3a', '#3aa981', '#e05a6d', '#9a6fd0', '#e3bb33', '#3fb3d1', '#a9744f',
  '#e585c0', '#86b83f', '#9db8f0', '#f7bf8f', '#93d6bb', '#f0a8b2', '#c9b1e8', '#9c8a1f',
  '#247f96', '#d2b39b', '#ad3f86', '#527a24',
];

export const restColour = '#9aa0a9';

const maxSeries = 60;

export function checkSeriesCount({ series }: ChartInput, count: number): void {
  if (count <= maxSeries) return;
  refuse(
    `Splitting by ${quote(series?.name ?? '')} gives ${count} series, and the limit is ` +
      `${maxSeries}. Filter in the query, swap x and series, or, over time, set top.`,
  );
}
