import { findColumnIndex, isNonFinite } from '@tallybus/answer/chart-rules';
import type { ChartOption, ChartSpec } from '@tallybus/contracts/chart';
import type { ReportData } from '@tallybus/contracts/report-data';
import { drawAxisChart } from './axis-chart.ts';
import { type ChartInput, readChartInput } from './chart-input.ts';
import type { Drawing } from './drawing.ts';
import { frame, type Heading } from './frame.ts';
import { drawHeatmapChart } from './heatmap-chart.ts';
import { drawNumberChart } from './number-chart.ts';
import { palette } from './palette.ts';
import { drawPieChart } from './pie-chart.ts';
import { drawScatterChart } from './scatter-chart.ts';
import { looksLikeMarkup } from './text.ts';

export interface Picture {
  option: ChartOption;
  width: number;
  height: number;
}

const drawByType: Record<ChartSpec['type'], (source: ChartInput) => Drawing> = {
  bar: drawAxisChart,
  line: drawAxisChart,
  area: drawAxisChart,
  pie: drawPieChart,
  scatter: drawScatterChart,
  heatmap: drawHeatmapChart,
  number: drawNumberChart,
};

const narrowWidth = 340;
const wideWidth = 600;

/** For a screen of any size: ECharts picks the narrow or the wide layout from `media`. */
export function bindOption(spec: ChartSpec, result: ReportData): ChartOption {
  const { heading, drawing, option } = bind(spec, result, 'scroll');
  const layout = (width: number): ChartOption =>
    frame(heading, drawing, { width, still: false }).layout;
  const media = [
    { query: { maxWidth: wideWidth - 1 }, option: layout(narrowWidth) },
    { option: layout(wideWidth) },
  ];
  return { ...option, media };
}

/** For a still picture, as tall as its content needs. */
export function bindPicture(spec: ChartSpec, result: ReportData, width = 800): Picture {
  const { heading, drawing, option } = bind(spec, result, 'plain');
  const { layout, height } = frame(heading, drawing, { width, still: true });
  return { option: { ...option, media: [{ option: layout }] }, width, height };
}

function bind(
  spec: ChartSpec,
  result: ReportData,
  legendType: 'scroll' | 'plain',
): { heading: Heading; drawing: Drawing; option: ChartOption } {
  const source = readChartInput(spec, result);
  const drawing = drawByType[source.spec.type](source);
  const heading = getHeading(source, drawing);
  const option = {
    title: { ...heading, left: 'center' },
    color: palette.slice(0, Math.max(1, drawing.legend.length)),
    tooltip: getTooltip(drawing),
    ...(drawing.legend.length > 0 && { legend: { type: legendType } }),
    ...drawing.option,
  };
  return { heading, drawing, option };
}

function omitsNonFinite({ spec, result, y, y2 }: ChartInput): boolean {
  const xIndex = spec.type === 'scatter' && spec.x ? [findColumnIndex(result, spec.x)] : [];
  const indexes = [...xIndex, ...[...y, ...y2].map(({ index }) => index)];
  return (
    spec.type !== 'number' && result.rows.some((row) => indexes.some((it) => isNonFinite(row[it])))
  );
}

function getHeading(source: ChartInput, drawing: Drawing): Heading {
  const { spec, result, y, wording, restriction } = source;
  const notes = [
    spec.subtitle,
    restriction && wording.restrictions[restriction],
    omitsNonFinite(source) && wording.nonFinite,
    ...drawing.notes,
    drawing.approximate && wording.approximate,
    result.supplied && wording.supplied,
  ];
  // With no title, nothing else would say what a single measure is.
  const fallback = y.length === 1 && spec.type !== 'number' ? y[0].name : '';
  return { text: spec.title || fallback, subtext: notes.filter(Boolean).join(' · ') };
}

/** Drawn by ECharts, never HTML. It is rich text, so names that look like markup stay out of it. */
function getTooltip({ trigger, names }: Drawing): ChartOption {
  const tooltip = { trigger, renderMode: 'richText', confine: true };
  if (!names.some((list) => looksLikeMarkup(list.join(' ')))) return tooltip;
  const hasBareValues = trigger === 'axis';
  return hasBareValues
    ? { ...tooltip, trigger: 'item', formatter: '{c}' }
    : { ...tooltip, show: false };
}
