import type { Column, ReportData } from '@tallybus/contracts/report-data';
import { theme } from '../shell/theme.ts';
import { isNumber } from './chart-choices.ts';

const ruler = document.createElement('canvas').getContext('2d') as CanvasRenderingContext2D;
const padding = 28;
const widestText = 360;

function getWidth(text: string): number {
  ruler.font = `600 13.5px ${theme.fontFamily}`;
  // In the table all digits are equally wide.
  return Math.ceil(ruler.measureText(text.replace(/\d/g, '0')).width) + padding;
}

export function getHeading({ name, unit }: Column): string {
  return unit ? `${name} (${unit})` : name;
}

/** Fixed, or columns would shift as other rows scroll in. A number is never cut short. */
export function columnWidths({ columns, rows }: ReportData): number[] {
  return columns.map((column, index) => {
    const longest = rows.reduce((most, row) => {
      const text = String(row[index] ?? 'NULL');
      return text.length > most.length ? text : most;
    }, '');
    const first = rows.slice(0, 20).map((row) => String(row[index] ?? 'NULL'));
    const widest = Math.max(...[longest, ...first].map((text) => getWidth(text.slice(0, 100))));
    return Math.max(
      getWidth(getHeading(column)),
      isNumber(column) ? widest : Math.min(widest, widestText),
    );
  });
}
