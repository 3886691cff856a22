import type { ChartOption } from '@tallybus/contracts/chart';
import { type ChartInput, onlyMeasure } from './chart-input.ts';
import type { Drawing, PlotArea } from './drawing.ts';
import { plot } from './numbers.ts';
import { restColour } from './palette.ts';
import { quote, refuse } from './refuse.ts';
import { readTable } from './table.ts';
import { looksLikeMarkup, withUnit } from './text.ts';

const maxSlices = 60;

export function drawPieChart(source: ChartInput): Drawing {
  const measure = onlyMeasure(source);
  const { across, strands, notes } = readTable(source);
  checkSlices(source, across.labels.length);
  const amounts = strands[0]?.amounts ?? [];
  const { values, approximate } = plot(amounts);
  if (!values.some(Boolean)) {
    refuse('Every slice is zero, so a pie has no shares to show. Use a bar chart.');
  }

  const data = across.labels.map((name, place) => ({
    name,
    value: values[place],
    ...(looksLikeMarkup(name) && { label: { formatter: '{d}%' } }),
    ...(place === across.restPlace && { itemStyle: { color: restColour } }),
  }));
  const name = withUnit(measure.name, source.unit);
  const pie = { name, type: 'pie', data, minShowLabelAngle: 4 };
  return {
    option: { series: [{ ...pie, ...(approximate && { tooltip: { show: false } }) }] },
    layout: (room) => pieLayout(room, approximate),
    legend: across.labels,
    trigger: 'item',
    names: [across.labels, [name]],
    notes: source.unit ? [source.wording.unit(source.unit), ...notes] : notes,
    approximate,
  };
}

/** Looks at the rows, because grouping the rest could hide a negative one. */
function checkSlices({ result, y: [measure] }: ChartInput, count: number): void {
  const negative = result.rows.find((row) => Number(row[measure.index]) < 0);
  if (negative) {
    refuse(
      `${quote(measure.name)} has the negative value ${quote(negative[measure.index] ?? null)}, ` +
        'which a pie cannot show. Use a bar chart.',
    );
  }
  if (count > maxSlices) {
    refuse(
      `The pie would have ${count} slices, and the limit is ${maxSlices}. Set top, such as 10.`,
    );
  }
}

function pieLayout({ width, top, bottom }: PlotArea, approximate: boolean): ChartOption {
  const isNarrow = width < 500;
  const radius = isNarrow ? ['28%', '50%'] : ['38%', '68%'];
  const formatter = isNarrow || approximate ? '{b}\n{d}%' : '{b}\n{c} ({d}%)';
  const label = { formatter, alignTo: isNarrow ? 'edge' : 'none', edgeDistance: 6, lineHeight: 15 };
  return { series: [{ top, bottom, radius, label, labelLine: { length: 14, length2: 10 } }] };
}
