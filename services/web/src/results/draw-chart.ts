import type { ChartOption } from '@tallybus/contracts/chart';
import {
  BarChart,
  GaugeChart,
  HeatmapChart,
  LineChart,
  PieChart,
  ScatterChart,
} from 'echarts/charts';
import {
  DataZoomSliderComponent,
  GridComponent,
  LegendComponent,
  TitleComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
} from 'echarts/components';
import * as echarts from 'echarts/core';
import { LabelLayout } from 'echarts/features';
import { CanvasRenderer, SVGRenderer } from 'echarts/renderers';
import { chartTheme } from './chart-theme.ts';

// biome-ignore format: a row for each kind of part
echarts.use([
  BarChart, GaugeChart, HeatmapChart, LineChart, PieChart, ScatterChart,
  DataZoomSliderComponent, GridComponent, LegendComponent, TitleComponent,
  TooltipComponent, VisualMapContinuousComponent,
  LabelLayout, CanvasRenderer, SVGRenderer,
]);

/** SVG is sharper and lighter on a page of many charts, until it needs this many elements. */
const maxSvgPoints = 1000;

function countPoints({ series }: ChartOption): number {
  const all = [series ?? []].flat() as { data?: unknown[] }[];
  return all.reduce((sum, { data }) => sum + (data?.length ?? 0), 0);
}

/** Draws `option` in `element`, following its width. Returns the function that disposes of it. */
export function drawChart(
  element: HTMLElement,
  option: ChartOption,
  scheme: 'light' | 'dark',
): () => void {
  const renderer = countPoints(option) > maxSvgPoints ? 'canvas' : 'svg';
  const chart = echarts.init(element, chartTheme(scheme), { renderer });
  try {
    chart.setOption({ ...option, animation: false }, { notMerge: true });
  } catch (error) {
    chart.dispose();
    throw error;
  }
  const observer = new ResizeObserver(() => {
    if (element.clientWidth > 0 && element.clientWidth !== chart.getWidth()) chart.resize();
  });
  observer.observe(element);
  return () => {
    observer.disconnect();
    chart.dispose();
  };
}
