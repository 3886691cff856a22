import { groupDigits } from '@tallybus/answer/digit-groups';
import type { ChartOption, ChartSpec } from '@tallybus/contracts/chart';
import { type AxisSeries, readAxisSeries } from './axis-series.ts';
import { bottomLabels, extraLabelHeight, sideLabels } from './category-axis.ts';
import { type ChartInput, sharedUnit } from './chart-input.ts';
import { type Drawing, type PlotArea, usualHeight } from './drawing.ts';
import { gridIn } from './grid.ts';
import { restColour } from './palette.ts';
import { readTable, type Table } from './table.ts';
import { widestText } from './text.ts';

/** More horizontal bars than this scroll, on a screen. */
const rowsInView = 20;

/** Bar, line and area charts. */
export function drawAxisChart(source: ChartInput): Drawing {
  const { spec } = source;
  const table = readTable(source);
  const series = readAxisSeries(source, table);
  const { labels } = table.across;
  const categoryAxis = { type: 'category', data: labels };
  const valueAxis = valueAxes(source);
  const names = series.map(({ name }) => name);
  const rowHeight = 12 + 12 * Math.min(barsSideBySide(series), 6);
  return {
    option: {
      ...(spec.horizontal
        ? { xAxis: valueAxis, yAxis: { ...categoryAxis, inverse: true } }
        : { xAxis: categoryAxis, yAxis: valueAxis }),
      series: series.map((one) => seriesOption(spec, one)),
    },
    layout: (room) => (spec.horizontal ? lyingLayout : uprightLayout)(table, series, room),
    height: spec.horizontal
      ? Math.max(200, labels.length * rowHeight + 50)
      : usualHeight + extraLabelHeight(labels),
    legend: series.length > 1 || source.series ? names : [],
    trigger: series.length > 15 ? 'item' : 'axis',
    names: [labels, names],
    notes: table.notes,
    approximate: series.some(({ approximate }) => approximate),
  };
}

function valueAxes({ spec, unit, y2 }: ChartInput): ChartOption | ChartOption[] {
  const axis = {
    type: 'value',
    axisLabel: { hideOverlap: true },
    ...(spec.horizontal && { nameLocation: 'middle', nameGap: 26 }),
  };
  const first =
    spec.stacked === 'percent' ? { ...axis, name: '%', max: 100 } : { ...axis, name: unit };
  if (y2.length === 0) return first;
  const name = spec.y2?.unit || sharedUnit(y2);
  return [first, { ...axis, name, alignTicks: true, splitLine: { show: false } }];
}

function seriesOption(spec: ChartSpec, series: AxisSeries): ChartOption {
  const { name, type, values, stack, onSecondAxis } = series;
  const isArea = spec.type === 'area' && !onSecondAxis;
  return {
    name,
    type,
    data: values,
    stack,
    ...(onSecondAxis && { [spec.horizontal ? 'xAxisIndex' : 'yAxisIndex']: 1 }),
    ...(type === 'bar' ? { barMaxWidth: 64 } : lineStyle(values)),
    ...(isArea && { areaStyle: { opacity: stack ? 0.6 : 0.2 } }),
    ...(series.isRest && { color: restColour }),
    ...(series.approximate && { tooltip: { show: false } }),
  };
}

/** A value between two gaps has no line, so only its symbol shows it. */
function lineStyle(values: (number | null)[]): ChartOption {
  const isShort = values.length <= 40;
  return {
    connectNulls: false,
    symbol: 'circle',
    symbolSize: isShort ? 6 : 3,
    showSymbol: isShort || values.includes(null),
    showAllSymbol: true,
  };
}

function barsSideBySide(series: AxisSeries[]): number {
  const bars = series.filter(({ type }) => type === 'bar');
  return Math.max(1, new Set(bars.map(({ stack }, index) => stack ?? index)).size);
}

/** Values are printed only where they cannot be taken for another series'. */
function valueLabels(series: AxisSeries[], position: string, fit: boolean): ChartOption[] {
  const isClear =
    series.length === 1 || series.every(({ type, stack }) => type === 'bar' && !stack);
  return series.map(({ approximate }) => ({
    label: { show: fit && isClear && !approximate, position },
  }));
}

function widestValue(series: AxisSeries[]): number {
  return Math.max(...series.map(({ values }) => widestText(values, groupDigits)));
}

function uprightLayout(
  { across, isTime }: Table,
  series: AxisSeries[],
  room: PlotArea,
): ChartOption {
  const { labels } = across;
  const plotWidth = room.width - (series.some(({ onSecondAxis }) => onSecondAxis) ? 130 : 80);
  const barWidth = plotWidth / labels.length / barsSideBySide(series);
  const zooms = !room.still && !isTime && labels.length > 40;
  const fit = barWidth > 12 && widestValue(series) <= barWidth * 0.9;
  return {
    grid: gridIn({ ...room, bottom: room.bottom + (zooms ? 30 : 0) }),
    xAxis: { axisLabel: bottomLabels(labels, isTime, plotWidth, room.still) },
    series: valueLabels(series, series[0]?.type === 'bar' ? 'outside' : 'top', fit),
    ...(zooms && { dataZoom: [{ ...slider, height: 18, bottom: room.bottom + 4 }] }),
  };
}

function lyingLayout({ across }: Table, series: AxisSeries[], room: PlotArea): ChartOption {
  const count = across.labels.length;
  const scrolls = !room.still && count > rowsInView;
  const valueWidth = widestValue(series);
  const bars = Math.min(count, rowsInView) * barsSideBySide(series);
  const fit = valueWidth < room.width / 5 && (room.still ? count <= 200 : bars <= rowsInView);
  const window = { yAxisIndex: 0, startValue: 0, endValue: rowsInView - 1, width: 14, right: 6 };
  return {
    grid: gridIn(room, (fit ? valueWidth : 0) + (scrolls ? 24 : 0)),
    yAxis: { axisLabel: sideLabels(room) },
    series: valueLabels(series, series[0]?.type === 'bar' ? 'outside' : 'right', fit),
    ...(scrolls && { dataZoom: [{ ...slider, ...window }] }),
  };
}

const slider = { type: 'slider', showDetail: false, showDataShadow: false, brushSelect: false };
