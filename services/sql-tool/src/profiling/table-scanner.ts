import { setTimeout as sleep } from 'node:timers/promises';
import type { Cell } from '@tallybus/contracts/report-data';
import { quoteIdentifier } from '@tallybus/sql/dialects/quoting';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';
import {
  type AccessValuesByTable,
  mergeAccessValues,
} from '../access/values/access-value-reader.ts';
import type { VisibleTable } from '../access/visible-tables.ts';
import { megabyte } from '../drivers/read-rows.ts';
import type { ProfiledColumn } from './profiled-columns.ts';

/** Longer text is neither listed nor indexed. */
export const maxValueLength = 100;
/** A table with more rows is summarized from its first `partialScanRows` rows. */
export const maxScanRows = 2_000_000;
const partialScanRows = 200_000;
const queryTimeoutSeconds = 5;
const timeBudgetMs = 30_000;
/** A query that took longer is followed by an equally long pause. */
const throttleThresholdMs = 100;

export interface ScanResult {
  rows: Cell[][];
  /** Neither `maxRows` nor the byte limit cut the result. */
  isComplete: boolean;
}

/** Reads one table through a view's guard, on the source's single background connection. */
export class TableScanner {
  readonly #view: AuthorizedSchema;
  readonly #table: VisibleTable;
  /** The total duration of the queries so far. */
  elapsedMs = 0;
  /** The access values under which the rows so far were read. */
  accessValues: AccessValuesByTable = new Map();

  constructor(view: AuthorizedSchema, table: VisibleTable) {
    this.#view = view;
    this.#table = table;
  }

  quote(name: string): string {
    return quoteIdentifier(name, this.#view.dialect);
  }

  /** Text is cut one character past `maxValueLength`, so that a long value is recognizable. */
  formatColumn({ name, kind }: ProfiledColumn): string {
    return kind === 'text' ? `LEFT(${this.quote(name)}, ${maxValueLength + 1})` : this.quote(name);
  }

  /** The FROM item for a scan of `columns` that stays within the row budget. */
  formatSource(columns: ProfiledColumn[], rowCount: number): string {
    const table = this.quote(this.#table.name);
    if (rowCount <= maxScanRows) return table;
    const names = columns.map(({ name }) => this.quote(name));
    return `(SELECT ${names.join(', ')} FROM ${table} LIMIT ${partialScanRows}) AS scanned`;
  }

  /** The distinct non-NULL values of `column`, or undefined if the query fails. */
  selectDistinct(
    column: ProfiledColumn,
    rowCount: number,
    maxRows: number,
  ): Promise<ScanResult | undefined> {
    const source = this.formatSource([column], rowCount);
    const condition = `${this.quote(column.name)} IS NOT NULL`;
    const sql = `SELECT DISTINCT ${this.formatColumn(column)} FROM ${source} WHERE ${condition}`;
    return this.trySelect(sql, maxRows);
  }

  /** Returns undefined if the query fails or the table's time budget is spent. */
  async trySelect(sql: string, maxRows: number): Promise<ScanResult | undefined> {
    if (this.elapsedMs > timeBudgetMs) return undefined;
    return this.select(sql, maxRows).catch(() => undefined);
  }

  select(sql: string, maxRows: number): Promise<ScanResult> {
    const view = this.#view;
    const timeoutSeconds = Math.min(queryTimeoutSeconds, view.timeoutSeconds);
    const limits = { maxRows, maxBytes: 16 * megabyte, timeoutSeconds };
    return view.source.runInBackground(async () => {
      const { text } = await view.guard(`${sql} LIMIT ${maxRows + 1}`);
      const startedAt = performance.now();
      try {
        const { value, accessValues } = await view.accessValues.recordDuring([this.#table], () =>
          view.source.select(text, limits),
        );
        this.accessValues = mergeAccessValues([this.accessValues, accessValues]);
        return { rows: value.rows, isComplete: value.truncatedBy === undefined };
      } finally {
        const durationMs = performance.now() - startedAt;
        this.elapsedMs += durationMs;
        if (durationMs > throttleThresholdMs) await sleep(durationMs, null, { ref: false });
      }
    });
  }
}
