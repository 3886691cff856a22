import { TallybusError } from '@tallybus/contracts/errors';
import type { Cell, Column } from '@tallybus/contracts/report-data';
import {
  type Connection,
  cellToString,
  type QueryLimits,
  type QueryOutcome,
  type RowSink,
  type Select,
} from './driver.ts';

export const megabyte = 1024 * 1024;

export const internalQueryLimits: QueryLimits = {
  maxRows: 1_000_000,
  maxBytes: 128 * megabyte,
  timeoutSeconds: 60,
};

export interface Rows {
  columns: Column[];
  rows: Cell[][];
  truncatedBy?: string;
}

export async function collectRows(
  connection: Connection,
  sql: string,
  limits: QueryLimits,
  signal?: AbortSignal,
): Promise<Rows & QueryOutcome> {
  const collected: Rows = { columns: [], rows: [] };
  const sink: RowSink = {
    columns: (columns) => collected.columns.push(...columns),
    row: (cells) => collected.rows.push(cells),
  };
  const outcome = await connection.query(sql, { sink, limits, signal });
  return { ...collected, ...outcome };
}

export function createSelect(connection: Connection): Select {
  return async (sql) => {
    const { rows, truncatedBy } = await collectRows(connection, sql, internalQueryLimits);
    if (truncatedBy) throw new Error(`its catalogue is past ${truncatedBy}`);
    return rows.map((row) => row.map(cellToString));
  };
}

export function createTimeoutError(seconds: number): TallybusError {
  return new TallybusError(
    'sql_timeout',
    `The query was stopped at the limit of ${seconds} seconds. Narrow it, or check its joins.`,
  );
}
