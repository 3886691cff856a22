import { CsvError, parse } from 'csv-parse/sync';
import type { Block } from './block.ts';
import { tableBlocks } from './table.ts';
import { unreadable } from './unreadable.ts';

/** The comma loses a tie, as the one that is most often part of the text. */
const delimiters = ['\t', ';', '|', ','];
const sampleRows = 100;
const parserOptions = { recordDelimiter: '\n', relaxColumnCount: true, relaxQuotes: true };

export function readCsv(text: string): Block[] {
  // Excel's own way to name the delimiter.
  const [hint = '', named] = /^sep=(.)\r?\n?/.exec(text) ?? [];
  const table = text.slice(hint.length).replace(/\r\n?/g, '\n');
  const delimiter = named ?? detectDelimiter(table);
  try {
    return tableBlocks(parse(table, { ...parserOptions, delimiter }));
  } catch (error) {
    if (!(error instanceof CsvError) || error.code !== 'CSV_QUOTE_NOT_CLOSED') throw error;
    throw unreadable(`Row ${Number(error.records) + 1} opens a quote that is never closed.`);
  }
}

/** Returns the delimiter that gives the most rows the same column count. */
function detectDelimiter(table: string): string {
  const agreements = delimiters.map((delimiter) => {
    const options = { ...parserOptions, delimiter, to: sampleRows, skipRecordsWithError: true };
    const widths = parse(table, options).map((row) => row.length);
    const agreeing = (width: number): number => widths.filter((other) => other === width).length;
    // Width settles a tie, such as one decimal comma in each row of a file with semicolons.
    const scores = widths.map((width) => (width > 1 ? agreeing(width) + 1 - 1 / width : 0));
    return Math.max(0, ...scores);
  });
  return delimiters[agreements.indexOf(Math.max(...agreements))] ?? ',';
}
