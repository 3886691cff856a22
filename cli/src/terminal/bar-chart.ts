import { findColumnIndex, removeShareCaptions } from '@tallybus/answer/chart-rules';
import type { ChartSpec } from '@tallybus/contracts/chart';
import type { Cell, ReportData } from '@tallybus/contracts/report-data';
import { pad, shorten, widest } from './columns.ts';
import type { Paint } from './paint.ts';
import { printableLine } from './printable.ts';
import { cellText } from './table.ts';

const maxBars = 50;
const maxBarLength = 50;
const eighths = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];

/** Any chart as bars, one group a value column, each bar beside the database's own digits. */
export function barChartLines(
  requested: ChartSpec,
  result: ReportData,
  { width, paint }: { width: number; paint: Paint },
): string[] {
  const spec = removeShareCaptions(requested);
  const rows = result.rows.slice(0, maxBars);
  const getCells = (name: string): Cell[] => {
    const index = findColumnIndex(result, name);
    return rows.map((row) => row[index] ?? null);
  };
  const naming = [spec.label, spec.x, spec.series]
    .filter((name) => name !== undefined)
    .map(getCells);
  const labels = rows.map((_, row) =>
    shorten(naming.map((cells) => cellText(cells[row])).join(' · '), Math.floor(width / 3)),
  );
  const measures = [
    ...spec.y.map((name) => ({ name, unit: spec.unit })),
    ...(spec.y2?.columns ?? []).map((name) => ({ name, unit: spec.y2?.unit })),
  ];

  const lines = [
    ...(spec.title ? [paint('bold', printableLine(spec.title))] : []),
    ...(spec.subtitle ? [paint('dim', printableLine(spec.subtitle))] : []),
  ];
  for (const { name, unit = result.columns[findColumnIndex(result, name)]?.unit } of measures) {
    lines.push(paint('dim', printableLine(unit ? `${name} (${unit})` : name)));
    lines.push(...barLines(labels, getCells(name), width, paint));
  }
  if (rows.length < result.rowCount) {
    const note = `The first ${rows.length} of ${result.rowCount} rows. --chart FILE.svg draws all.`;
    lines.push(paint('dim', note));
  }
  return lines;
}

/** Bars start at zero, and negative ones grow to the left of it. */
function barLines(labels: string[], cells: Cell[], width: number, paint: Paint): string[] {
  const texts = cells.map(cellText);
  const values = cells.map((cell) => (Number.isFinite(Number(cell)) ? Number(cell) : 0));
  const [labelWidth, textWidth] = [widest(labels), widest(texts)];
  const room = Math.min(maxBarLength, Math.max(10, width - labelWidth - textWidth - 5));
  const [lowest, highest] = [Math.min(0, ...values), Math.max(0, ...values)];
  const scale = room / (highest - lowest || 1);
  const leftRoom = lowest < 0 ? Math.max(1, Math.round(-lowest * scale)) : 0;

  return values.map((value, row) => {
    const left = value < 0 ? '█'.repeat(Math.max(1, Math.round(-value * scale))) : '';
    const right = value > 0 ? bar(value * scale) : '';
    const figure = `${pad(labels[row] ?? '', labelWidth)}  ${pad(texts[row] ?? '', textWidth, 'right')}`;
    return `${figure} ${paint('cyan', left.padStart(leftRoom))}│${paint('cyan', right)}`;
  });
}

/** However small, a value above zero shows. */
function bar(length: number): string {
  const steps = Math.max(1, Math.round(length * 8));
  return '█'.repeat(Math.floor(steps / 8)) + eighths[steps % 8];
}
