import type { Block } from './block.ts';
import { oneLine } from './tidy.ts';

const headerSearchRows = 20;

/** A table's rows, without empty rows and columns. Rows above the header are its title. */
export function tableBlocks(cells: string[][]): Block[] {
  const rows = cells.map((row) => Array.from(row, (cell = '') => oneLine(cell))).filter(filled);
  const used = new Set(
    rows.flatMap((row) => row.flatMap((cell, column) => (cell ? [column] : []))),
  );
  const widest = Math.max(0, ...rows.slice(0, headerSearchRows).map(filled));
  const headerAt = rows.findIndex((row) => filled(row) > widest / 2);
  const line = (row: string[]): string =>
    row
      .slice(0, row.findLastIndex(Boolean) + 1)
      .filter((_, column) => used.has(column))
      .join(' | ');
  const header = line(rows[headerAt] ?? []);
  return rows.map((row, at): Block => {
    if (at < headerAt) return { kind: 'prose', text: row.filter(Boolean).join(' ') };
    return { kind: 'row', text: line(row), header: at > headerAt ? header : undefined };
  });
}

function filled(row: string[]): number {
  return row.filter(Boolean).length;
}
