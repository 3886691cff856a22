import { bottomLabels, extraLabelHeight, sideLabels } from './category-axis.ts';
import { type ChartInput, onlyMeasure } from './chart-input.ts';
import type { Drawing } from './drawing.ts';
import { listColumns } from './fields.ts';
import { gridIn } from './grid.ts';
import { plot } from './numbers.ts';
import { refuse } from './refuse.ts';
import { readTable } from './table.ts';
import { widestText, withUnit } from './text.ts';

const rising = ['#dbe7fb', '#6f9be6', '#1f449c'];
const diverging = ['#c8453b', '#f1f1f1', '#2a56b5'];

export function drawHeatmapChart(source: ChartInput): Drawing {
  const measure = onlyMeasure(source);
  if (!source.series) {
    refuse(
      'A heatmap needs x for its columns, series for its rows and y for the colour. ' +
        listColumns(source.result.columns),
    );
  }
  const { across, by, strands, isTime, notes } = readTable(source);
  const rows = strands.map(({ amounts }) => plot(amounts));
  const approximate = rows.some((row) => row.approximate);
  const data: [column: number, row: number, value: number][] = [];
  rows.forEach(({ values }, row) => {
    values.forEach((value, column) => {
      if (value !== null) data.push([column, row, value]);
    });
  });
  const values = data.map((cell) => cell[2]);
  const name = withUnit(measure.name, source.unit);
  const scale = colourScale(values);
  const text = approximate ? ['+', '−'] : [String(scale.max), String(scale.min)];

  return {
    option: {
      xAxis: { type: 'category', data: across.labels },
      yAxis: { type: 'category', data: by.labels, inverse: true },
      visualMap: { ...scale, text, orient: 'horizontal', left: 'center', hoverLink: false },
      series: [{ name, type: 'heatmap', data, ...(approximate && { tooltip: { show: false } }) }],
    },
    layout(room) {
      const plotWidth = room.width - Math.min(widestText(by.labels), room.width * 0.34) - 40;
      const fits = widestText(values) + 4 <= plotWidth / across.labels.length;
      return {
        grid: gridIn({ ...room, bottom: room.bottom + 36 }),
        xAxis: { axisLabel: bottomLabels(across.labels, isTime, plotWidth, room.still) },
        yAxis: { axisLabel: sideLabels(room) },
        visualMap: { bottom: 4, itemWidth: 12 },
        series: [{ label: { show: fits && !approximate && (room.still || rows.length <= 16) } }],
      };
    },
    height: Math.max(300, by.labels.length * 22 + 110) + extraLabelHeight(across.labels),
    legend: [],
    trigger: 'item',
    names: [across.labels, by.labels, [name]],
    notes: source.unit ? [source.wording.unit(source.unit), ...notes] : notes,
    approximate,
  };
}

/** Gains and losses get two hues that meet at zero. */
function colourScale(values: number[]): { min: number; max: number; inRange: { color: string[] } } {
  const [min, max] = [Math.min(...values), Math.max(...values)];
  if (min >= 0 || max <= 0) return { min, max, inRange: { color: rising } };
  const reach = Math.max(-min, max);
  return { min: -reach, max: reach, inRange: { color: diverging } };
}
