import { Readable } from 'node:stream';
import type { Cell } from '@tallybus/contracts/report-data';
import type { Sheet } from './sheet.ts';

/** Without it, Excel reads the file in the system's code page. */
const byteOrderMark = '\uFEFF';
const formulaStart = /^[\t\r]|^\s*[=+\-@＝＋－＠]/;
const negativeNumberOrTime = /^-\d[\d.:]*$/;

export function createCsvFile(sheet: Sheet): Readable {
  return Readable.from(generateCsvText(sheet), { objectMode: false });
}

async function* generateCsvText({ columns, batches }: Sheet): AsyncGenerator<string> {
  yield byteOrderMark + formatLine(columns.map(({ name }) => name));
  for await (const rows of batches) yield rows.map(formatLine).join('');
}

function formatLine(cells: Cell[]): string {
  return `${cells.map(formatField).join(',')}\r\n`;
}

/** NULL is an empty field, and empty text is `""`. */
function formatField(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  const isFormula = formulaStart.test(cell) && !negativeNumberOrTime.test(cell);
  const text = isFormula ? `'${cell}` : cell;
  // In some locales Excel splits at semicolons.
  return text === '' || /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
