import { isNonFinite } from '@tallybus/answer/chart-rules';
import { groupDigits } from '@tallybus/answer/digit-groups';
import type { ChartOption } from '@tallybus/contracts/chart';
import type { ChartInput } from './chart-input.ts';
import type { Drawing, PlotArea } from './drawing.ts';
import { plot, readAmount } from './numbers.ts';
import { refuse } from './refuse.ts';
import { textWidth, withUnit } from './text.ts';

const hidden = { show: false };
/** A gauge without its dial: unlike free text, it takes its colours from the theme. */
const bareGauge = {
  type: 'gauge',
  silent: true,
  axisLine: hidden,
  axisTick: hidden,
  axisLabel: hidden,
  splitLine: hidden,
  pointer: hidden,
};
const tileHeight = 96;

export function drawNumberChart({ spec, result, y }: ChartInput): Drawing {
  if (result.rows.length > 1) {
    refuse(
      `A number chart shows one row, and the result has ${result.rows.length} rows. ` +
        'Aggregate to one row in the query, or use a bar chart.',
    );
  }
  const amounts = y.map((field) => readAmount(result.rows[0]?.[field.index], field));
  const texts = y.map((field, index) => {
    const [cell, amount = null] = [result.rows[0]?.[field.index], amounts[index]];
    if (isNonFinite(cell)) return String(cell);
    return amount === null ? '—' : groupDigits(amount);
  });
  const { values } = plot(amounts);
  return {
    option: {
      series: y.map(({ name, unit }, index) => {
        const shownUnit = y.length === 1 ? spec.unit || unit : unit || spec.unit;
        return {
          ...bareGauge,
          data: [{ name: withUnit(name, shownUnit), value: values[index] }],
          detail: { formatter: texts[index] },
        };
      }),
    },
    layout: (room) => ({ series: tiles(texts, room) }),
    height: Math.ceil(y.length / 2) * tileHeight + 20,
    legend: [],
    trigger: 'item',
    names: [],
    notes: [],
  };
}

function tiles(texts: string[], { width, top }: PlotArea): ChartOption[] {
  const perRow = Math.min(texts.length, width < 500 || texts.length === 4 ? 2 : 3);
  const tileWidth = Math.floor(width / perRow) - 20;
  const fontSizeFor = (text: string): number =>
    Math.min(44, Math.floor((tileWidth * 100) / textWidth(text, 110)));
  return texts.map((text, index) => ({
    center: [
      `${(((index % perRow) + 0.5) / perRow) * 100}%`,
      top + (Math.floor(index / perRow) + 0.5) * tileHeight,
    ],
    detail: { fontSize: fontSizeFor(text), offsetCenter: [0, -6] },
    title: { fontSize: 13, offsetCenter: [0, 32], width: tileWidth, overflow: 'truncate' },
  }));
}
