import { isNumeric } from '@tallybus/answer/result-predicates';
import type { ChartOption } from '@tallybus/contracts/chart';
import { type ChartInput, checkPointCount, findX } from './chart-input.ts';
import type { Drawing } from './drawing.ts';
import { type Field, findField, listColumns } from './fields.ts';
import { gridIn } from './grid.ts';
import { type Plotted, plot, readAmount } from './numbers.ts';
import { checkSeriesCount } from './palette.ts';
import { readDimension } from './pivot.ts';
import { quote, refuse } from './refuse.ts';
import { withUnit } from './text.ts';

const maxLabelledPoints = 40;

export function drawScatterChart(source: ChartInput): Drawing {
  const { spec, result, y, wording } = source;
  const x = findX(source);
  checkPointCount(result.rows.length * y.length);
  const xs = readPositions(source, x);
  const by = readDimension(result.rows, source.series, wording);
  checkSeriesCount(source, by.labels.length * y.length);
  const label = spec.label ? findField(result.columns, spec.label, 'label') : undefined;
  const tags = label && result.rows.map((row) => String(row[label.index] ?? wording.missing));

  let approximate = xs.approximate;
  const series = y.flatMap((measure) => {
    const ys = plotColumn(source, measure);
    approximate ||= ys.approximate;
    const points = by.labels.map((): unknown[] => []);
    ys.values.forEach((value, row) => {
      const position = xs.values[row];
      if (value === null || position === null) return;
      const name = tags?.[row];
      const point = tags ? { name, value: [position, value, name] } : [position, value];
      points[by.places[row] ?? 0]?.push(point);
    });
    return points.map((data, group) => ({
      name: [by.labels[group], (y.length > 1 || !source.series) && measure.name]
        .filter(Boolean)
        .join(' · '),
      data,
      ...pointStyle(result.rows.length, tags !== undefined),
      ...((xs.approximate || ys.approximate) && { tooltip: { show: false } }),
    }));
  });
  if (series.every(({ data }) => data.length === 0)) {
    refuse('No row has both x and y, so there is no data to chart. Check the query.');
  }

  const names = series.map(({ name }) => name);
  const axis = { type: 'value', scale: true, nameLocation: 'middle', axisLine: { onZero: false } };
  const xAxis = { ...axis, name: withUnit(x.name, x.unit), nameGap: 28 };
  return {
    option: {
      xAxis: { ...xAxis, type: isNumeric(x) ? 'value' : 'time', axisLabel: { hideOverlap: true } },
      yAxis: { ...axis, name: y.length > 1 ? source.unit : withUnit(y[0].name, source.unit) },
      series,
    },
    layout: (room) => ({ grid: gridIn(room, tags ? 16 : 0) }),
    legend: series.length > 1 || source.series ? names : [],
    trigger: 'item',
    names: [names, tags ?? []],
    notes: [],
    approximate,
  };
}

function plotColumn({ result }: ChartInput, field: Field): Plotted {
  return plot(result.rows.map((row) => readAmount(row[field.index], field)));
}

function readPositions(source: ChartInput, x: Field): { values: unknown[]; approximate: boolean } {
  if (isNumeric(x)) return plotColumn(source, x);
  const { rows, columns } = source.result;
  if (x.type === 'date' || x.type === 'datetime') {
    return { values: rows.map((row) => row[x.index]), approximate: false };
  }
  refuse(
    `A scatter chart needs a number or a date as x, and ${quote(x.name)} is ${x.type}. ` +
      `To name the points, put it in label. ${listColumns(columns)}`,
  );
}

function pointStyle(count: number, hasLabels: boolean): ChartOption {
  // `{@[2]}` is filled in last and once, so unlike `{b}` it never reads a name as a template.
  const label = { formatter: '{@[2]}', position: 'top', width: 110, overflow: 'truncate' };
  return {
    type: 'scatter',
    symbolSize: count > 200 ? 5 : 10,
    encode: { x: 0, y: 1, tooltip: [0, 1] },
    ...(hasLabels && {
      label: { ...label, show: count <= maxLabelledPoints },
      labelLayout: { hideOverlap: true },
    }),
  };
}
