import type { Cell, Column } from '@tallybus/contracts/report-data';
import type { SourceAddress } from '@tallybus/contracts/source-url';
import type { Table, TableColumn } from '@tallybus/sql/analysis/table';
import type { Dialect } from '@tallybus/sql/dialects/quoting';
import type { MissingZones } from '@tallybus/sql/guard/zone-calls';

/** The operations that differ between database engines. Every member is required. */
export interface Driver {
  /** Opens a read-only session in which no table can be named without its schema. */
  connect(settings: ConnectionSettings): Promise<Connection>;
  /** Takes the same number of queries for any number of tables. */
  readTables(select: Select, schema: string, server: ServerFeatures): Promise<Table[]>;
  canWrite(select: Select, schema: string): Promise<boolean>;
  /** Returns a statement that validates `sql` without executing it. */
  buildDryRunStatement(sql: string): string;
}

export interface ConnectionSettings {
  address: SourceAddress;
  /** The IP address that passed the outbound check. `address.host` must not be resolved again. */
  checkedHost: string;
  username: string;
  password: string;
  /** Undefined leaves the session in the server's own time zone. */
  timezone: string | undefined;
  timeoutSeconds: number;
  /** The server may stop at this many rows. */
  rowLimit: number;
  /** Opens another connection to the same source, for engines that cancel a query through one. */
  openControlConnection(): Promise<Connection>;
}

export interface Server extends ServerFeatures {
  /** The time zone of the session: an IANA name, or an offset such as `+05:30`. */
  timezone: string;
}

/** What is known of a server as soon as a connection is open. */
export interface ServerFeatures {
  dialect: Dialect;
  /** Such as `MariaDB 10.11`. */
  label: string;
  foldsTableCase: boolean;
  /** Present if the server has no zone tables. */
  missingZones?: MissingZones | undefined;
  /** SQL to read in place of a column whose values the server would otherwise show wrongly. */
  exactExpression?: (column: TableColumn) => string | undefined;
  /** Present if the session's fixed offset is wrong only in this past range, in seconds since 1970. */
  historicalOffsetRange?: [start: number, end: number];
}

/** A session that executes one query at a time, over any transport. */
export interface Connection {
  server: ServerFeatures;
  /** False once the transport has closed or the session's settings have expired. */
  isReusable(): boolean;
  /** The time zone of a session that sets none: an IANA name, or an offset. */
  readServerTimezone(): Promise<string>;
  /**
   * Streams the result of `sql` to `sink`, and enforces `limits` for every kind of statement.
   * Rejects with a `ServerError` if the server rejects `sql`. After any other rejection the query
   * may still be running, so the caller must call `cancel`.
   */
  query(sql: string, options: QueryOptions): Promise<QueryOutcome>;
  /** Applies backpressure: stops reading the result until `resume`. Buffered rows still arrive. */
  pause(): void;
  resume(): void;
  /** Terminates the running query on the server, and closes this connection. */
  cancel(): Promise<void>;
  /** Closes an idle connection gracefully. */
  close(): void;
  /** Closes the transport immediately, without notifying the server. */
  destroy(): void;
}

export interface QueryLimits {
  maxRows: number;
  maxBytes: number;
  timeoutSeconds: number;
}

export interface QueryOptions {
  sink: RowSink;
  limits: QueryLimits;
  signal?: AbortSignal;
}

export interface QueryOutcome {
  /** Describes the limit that truncated the result. */
  truncatedBy?: string;
  /** The server is still sending rows, so the caller must call `cancel`. */
  needsCancel: boolean;
}

export interface RowSink {
  columns(columns: Column[]): void;
  row(cells: Cell[]): void;
}

/** Executes an internal statement, and returns every value as a string (NULL as `''`). */
export type Select = (text: string) => Promise<string[][]>;

export type ServerFault = 'unknown_column' | 'unknown_table' | 'timeout' | 'denied' | 'other';

/** The server rejected a statement. The connection remains usable. */
export class ServerError extends Error {
  override readonly name = 'ServerError';
  readonly fault: ServerFault;
  /** May quote data, so it stays out of `message` and thereby out of logs. */
  readonly text: string;
  /** The unknown column or table, without qualifiers. */
  readonly subject: string | undefined;

  constructor(fault: ServerFault, text: string, subject?: string) {
    super(`The data source refused a statement (${fault}).`);
    this.fault = fault;
    this.text = text;
    this.subject = subject;
  }
}

export function cellToString(cell: Cell): string {
  return String(cell ?? '');
}
