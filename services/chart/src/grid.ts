import type { ChartOption } from '@tallybus/contracts/chart';
import type { PlotArea } from './drawing.ts';

/** A plot that shrinks until its axes' labels and names are inside the room. */
export function gridIn({ top, bottom }: PlotArea, extraRight = 0): ChartOption {
  const edges = { top, bottom, left: 12, right: 16 + extraRight };
  return { ...edges, top: top + 12, outerBounds: edges, outerBoundsContain: 'all' };
}
