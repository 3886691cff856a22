import { isNumeric } from '@tallybus/answer/result-predicates';
import type { Cell, ReportData } from '@tallybus/contracts/report-data';
import { pad, shorten, widest } from './columns.ts';
import type { Paint } from './paint.ts';
import { printableLine } from './printable.ts';

const widestText = 60;

export function cellText(cell: Cell | undefined): string {
  return printableLine(String(cell ?? 'NULL'));
}

/** Numbers are right-aligned, and never shortened. */
export function tableLines({ columns, rows }: ReportData, paint: Paint): string[] {
  const printed = columns.map((column, index) => {
    const numeric = isNumeric(column);
    const heading = printableLine(column.unit ? `${column.name} (${column.unit})` : column.name);
    const cells = rows.map((row) => cellText(row[index]));
    const texts = [heading, ...(numeric ? cells : cells.map((text) => shorten(text, widestText)))];
    const width = widest(texts);
    const padded = texts.map((text) => pad(text, width, numeric ? 'right' : 'left'));
    return { padded, rule: '─'.repeat(width) };
  });
  const line = (index: number): string =>
    printed
      .map(({ padded }) => padded[index])
      .join('  ')
      .trimEnd();
  return [
    paint('bold', line(0)),
    paint('dim', printed.map(({ rule }) => rule).join('  ')),
    ...rows.map((_, index) => line(index + 1)),
  ];
}
