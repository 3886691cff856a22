import pg, { type FieldDef } from 'pg';
import type { RowSink } from '../driver.ts';
import { getColumnType, getValueParser } from './values.ts';

export interface TransactionOptions {
  /** Assignments such as `search_path = ''`, which hold for this transaction only. */
  settings: string[];
  /** The search path for the statement, if extensions define operators. */
  operatorPath?: string;
}

/**
 * Runs one statement in a read-only transaction of its own, in one round trip. A pooler such as
 * PgBouncer may give each transaction another server session, so none is relied on or changed.
 */
export async function runInTransaction(
  client: pg.Client,
  text: string,
  sink: RowSink,
  options: TransactionOptions,
): Promise<void> {
  try {
    await submitTransaction(client, text, sink, options);
  } catch (error) {
    // After an error the server skips the rest of the pipeline, including its ROLLBACK.
    if (isStatementError(error)) await client.query('ROLLBACK');
    throw error;
  }
}

/** Whether the session survives the error. */
export function isStatementError(error: unknown): error is pg.DatabaseError {
  return error instanceof pg.DatabaseError && error.severity !== 'FATAL';
}

function submitTransaction(
  client: pg.Client,
  text: string,
  sink: RowSink,
  options: TransactionOptions,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let parsers: ReturnType<typeof getValueParser>[] = [];
    const transaction = {
      submit: (connection: pg.Connection): void => writePipeline(connection, text, options),
      handleRowDescription({ fields }: { fields: FieldDef[] }): void {
        parsers = fields.map(getValueParser);
        sink.columns(fields.map((field) => ({ name: field.name, type: getColumnType(field) })));
      },
      handleDataRow({ fields }: { fields: (string | null)[] }): void {
        sink.row(
          parsers.map((parse, index) => (fields[index] == null ? null : parse(fields[index]))),
        );
      },
      handleCommandComplete(): void {},
      handleEmptyQuery(): void {},
      handleError: reject,
      handleReadyForQuery: (): void => resolve(),
    };
    client.query(transaction);
  });
}

/** Each Parse message of the extended protocol takes one statement only. */
function writePipeline(
  connection: pg.Connection,
  text: string,
  { settings, operatorPath }: TransactionOptions,
): void {
  const parseStatement = (statement: string): void =>
    connection.parse({ name: '', text: statement, types: [] }, true);
  const executeStatement = (statement: string): void => {
    parseStatement(statement);
    connection.bind({}, true);
    connection.describe({ type: 'P', name: '' }, true);
    connection.execute({}, true);
  };
  connection.stream.cork();
  executeStatement('BEGIN READ ONLY');
  for (const setting of settings) executeStatement(`SET LOCAL ${setting}`);
  if (operatorPath) {
    // Tables and functions share the path with operators, so the server must first accept the
    // statement with an empty path: every name in it is then qualified, built in or a CTE.
    parseStatement(text);
    executeStatement(`SET LOCAL search_path = ${operatorPath}`);
  }
  executeStatement(text);
  // Unlike COMMIT, this also reverts a session setting that a view's function has changed.
  executeStatement('ROLLBACK');
  connection.sync();
  connection.stream.uncork();
}
