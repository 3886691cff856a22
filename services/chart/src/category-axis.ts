import type { ChartOption } from '@tallybus/contracts/chart';
import type { Canvas } from './drawing.ts';
import { widestText } from './text.ts';

/** A picture has no tooltip to finish a cut label, so it grows instead. */
const stillLabelWidth = 300;

/** The height that long labels add to a picture. */
export function extraLabelHeight(labels: string[]): number {
  return Math.max(0, Math.min(widestText(labels), stillLabelWidth) - 100);
}

/** Labels under the plot: level if they fit, else wrapped, else slanted. Dates are thinned. */
export function bottomLabels(
  labels: string[],
  isTime: boolean,
  plotWidth: number,
  still: boolean,
): ChartOption {
  const slot = plotWidth / labels.length;
  const widest = widestText(labels);
  // Every key is always set, because ECharts merges one size's layout over the other's.
  const level = { rotate: 0, interval: 0, hideOverlap: false, width: 400, overflow: 'truncate' };
  if (widest + 6 <= slot) return level;
  if (isTime) return { ...level, interval: 'auto', hideOverlap: true };
  if (slot >= 60 && widest <= (slot - 8) * 2.5) {
    return { ...level, width: Math.floor(slot - 8), overflow: 'break' };
  }
  const slantedWidth = still ? stillLabelWidth : plotWidth < 400 ? 84 : 130;
  const interval = slot >= 13 ? 0 : 'auto';
  return {
    ...level,
    rotate: slot >= 20 ? (still && widest > 130 ? 60 : 45) : 90,
    interval,
    width: slantedWidth,
  };
}

/** Labels beside the plot leave most of the width to it. */
export function sideLabels({ width, still }: Canvas): ChartOption {
  return { width: Math.round(width * (still ? 0.45 : 0.34)), overflow: 'truncate' };
}
