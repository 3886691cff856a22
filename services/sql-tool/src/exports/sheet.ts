import type { Cell, Column } from '@tallybus/contracts/report-data';

/** What is written to a file, whatever its format. */
export interface Sheet {
  columns: Column[];
  batches: AsyncIterable<Cell[][]> | Iterable<Cell[][]>;
}

/** A last row, because a file is passed on without the page or the headers that it came with. */
export function createTruncationRow(truncatedBy = 'a limit'): Cell[] {
  return [`Truncated: the query has more rows than ${truncatedBy} allows.`];
}
