import type { ChartOption } from '@tallybus/contracts/chart';

/** The room that a chart is laid out for. */
export interface Canvas {
  width: number;
  /** A picture cannot scroll or zoom, so it shows everything at once. */
  still: boolean;
}

/** A canvas, less the pixels that the heading and the legend take. */
export interface PlotArea extends Canvas {
  top: number;
  bottom: number;
}

/** What one type of chart makes of a result. The heading, legend and tooltip are added to it. */
export interface Drawing {
  option: ChartOption;
  /** The part of the option that depends on the size. */
  layout(room: PlotArea): ChartOption;
  /** The height that a picture needs between heading and legend, if the usual will not do. */
  height?: number;
  legend: string[];
  trigger: 'axis' | 'item';
  /** Every text of the data that a tooltip would show. */
  names: string[][];
  notes: string[];
  /** Some numbers are drawn, but must not be printed. */
  approximate?: boolean;
}

export const usualHeight = 380;
