import type { ChartOption } from '@tallybus/contracts/chart';
import { type Canvas, type Drawing, usualHeight } from './drawing.ts';
import { textWidth } from './text.ts';

export interface Heading {
  text: string;
  subtext: string;
}

export interface Framed {
  layout: ChartOption;
  /** What a picture needs to show it all. */
  height: number;
}

const margin = 12;
const maxHeight = 6000;

/** Puts the heading above a drawing and the legend below it. */
export function frame(heading: Heading, drawing: Drawing, canvas: Canvas): Framed {
  const width = canvas.width - 2 * margin;
  const lines = (text: string, fontSize: number): number =>
    text.split('\n').reduce((n, line) => n + Math.ceil(textWidth(line, fontSize) / width), 0);
  const subtextHeight = heading.subtext ? 6 + 17 * lines(heading.subtext, 12.5) : 0;
  const top = margin + 22 * lines(heading.text, 17) + subtextHeight + 10;
  const legend = legendLayout(drawing.legend, canvas);
  const bottom = margin + legend.height;
  const title = {
    top: margin,
    padding: 0,
    itemGap: 6,
    textStyle: { fontSize: 16, lineHeight: 22, width, overflow: 'break' },
    subtextStyle: { lineHeight: 17, width, overflow: 'break' },
  };
  return {
    layout: { title, legend: legend.option, ...drawing.layout({ ...canvas, top, bottom }) },
    height: Math.min(maxHeight, top + (drawing.height ?? usualHeight) + bottom),
  };
}

function legendLayout(names: string[], canvas: Canvas): { option?: ChartOption; height: number } {
  if (names.length === 0) return { height: 0 };
  const maxWidth = canvas.width < 500 ? 130 : 220;
  // A set width also pads shorter names, so it is set only when one needs cutting.
  const isCut = names.some((name) => textWidth(name) > maxWidth);
  const textStyle = { width: isCut ? maxWidth : null, overflow: 'truncate' };
  const option = { bottom: 6, itemWidth: 14, itemHeight: 10, itemGap: 10, textStyle };
  if (!canvas.still) return { option, height: 26 };
  let [rows, used] = [1, 0];
  for (const name of names) {
    const itemWidth = (isCut ? maxWidth : textWidth(name)) + 29;
    if (used + itemWidth > canvas.width) [rows, used] = [rows + 1, 0];
    used += itemWidth;
  }
  return { option, height: rows * 22 + 4 };
}
