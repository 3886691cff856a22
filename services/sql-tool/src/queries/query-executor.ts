import { saveResult } from '@tallybus/authorization/results';
import type { AccessSnapshot, DataAccess } from '@tallybus/contracts/data-access';
import { hasCode } from '@tallybus/contracts/errors';
import { newId } from '@tallybus/contracts/ids';
import type { Cell, ReportData } from '@tallybus/contracts/report-data';
import type { ResultWithSnapshots } from '@tallybus/contracts/sql';
import type { SourceCheck } from '@tallybus/contracts/sql-admin';
import type { SqlValue } from '@tallybus/sql/dialects/quoting';
import type { GuardedQuery } from '@tallybus/sql/guard/guard';
import type { Store } from '@tallybus/store/store';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';
import type { AuthorizedSchemas } from '../access/authorized-schemas.ts';
import { createSnapshots } from '../access/visible-tables.ts';
import { selectVerified, type VerifiedRows } from '../checks/select-verified.ts';
import { ServerError } from '../drivers/driver.ts';
import { megabyte, type Rows } from '../drivers/read-rows.ts';
import { annotateResult } from './annotate-result.ts';
import { explainError } from './explain-error.ts';
import type { QueryAudit } from './query-audit.ts';
import { inlineParameters } from './with-values.ts';

export interface QueryRequest {
  access: DataAccess;
  sql: string;
  /** Values for the `?` placeholders, in order. */
  parameters?: readonly SqlValue[];
  /** Column name and unit, for the result's columns. */
  units?: [string, string][];
  runId?: string;
  /** Stored with the result if `amend` annotates it with a matched value. */
  annotationSnapshots?: AccessSnapshot[];
  signal?: AbortSignal;
  /** Set for SQL that a report compiled, which its definition already validates. */
  skipsChecks?: boolean;
  /** Changes the result before it is stored. */
  amend?: (result: ReportData) => ReportData;
}

const maxBytes = 48 * megabyte;

/** Executes SQL with authorization, the guard, query limits and audit logging. */
export class QueryExecutor {
  readonly #store: Store;
  readonly #views: AuthorizedSchemas;
  readonly #audit: QueryAudit;

  constructor(store: Store, views: AuthorizedSchemas, audit: QueryAudit) {
    this.#store = store;
    this.#views = views;
    this.#audit = audit;
  }

  async open(access: DataAccess): Promise<AuthorizedSchema> {
    return (await this.#views.open(access)).view;
  }

  openToCheck(check: SourceCheck): Promise<AuthorizedSchema> {
    return this.#views.openToCheck(check);
  }

  /** Runs the query and stores its result. */
  run(request: QueryRequest): Promise<ResultWithSnapshots> {
    const { access, runId, sql, parameters = [] } = request;
    return this.#runAudited(request, (resultWithSnapshots) => {
      const query = resultWithSnapshots.result.truncated
        ? { sql, parameters: parameters.map(toCell) }
        : null;
      return saveResult(this.#store, resultWithSnapshots, { ...access, runId, query });
    });
  }

  /** Runs the query without checks, and without storing its result. */
  read(request: QueryRequest): Promise<ResultWithSnapshots> {
    return this.#runAudited({ ...request, skipsChecks: true });
  }

  /** Fails as the query would for its syntax or its names, without running it. */
  async check(request: QueryRequest & SourceCheck): Promise<void> {
    if (!request.pendingSource) return this.#onCurrentSchema(request, dryRun);
    return dryRun(await this.openToCheck(request), request);
  }

  /** `save` runs concurrently with the insert of the audit entry, so that only one is waited for. */
  async #runAudited(
    request: QueryRequest,
    save?: (resultWithSnapshots: ResultWithSnapshots) => Promise<void>,
  ): Promise<ResultWithSnapshots> {
    const entry = this.#audit.begin('sql.query', request);
    let resultWithSnapshots: ResultWithSnapshots;
    try {
      const { result, stamps } = await this.#onCurrentSchema(request, execute);
      const amended = request.amend?.(result) ?? result;
      // A matched value can come from a table that the query does not read.
      const quotesValue = amended.annotations?.some(({ code }) => code === 'value_matched');
      const quoted = (quotesValue && request.annotationSnapshots) || [];
      resultWithSnapshots = { result: amended, stamps: [...stamps, ...quoted] };
    } catch (error) {
      await entry.fail(error);
      throw error;
    }
    const { id: resultId, rowCount: rows } = resultWithSnapshots.result;
    await Promise.all([entry.succeed({ resultId, rows }), save?.(resultWithSnapshots)]);
    return resultWithSnapshots;
  }

  /** Retries `attempt` once if its error suggests a stale catalog and the schema has changed. */
  async #onCurrentSchema<Result>(
    request: QueryRequest,
    attempt: (view: AuthorizedSchema, request: QueryRequest) => Promise<Result>,
  ): Promise<Result> {
    const view = await this.open(request.access);
    try {
      return await attempt(view, request);
    } catch (error) {
      const mayBeStale =
        (hasCode(error, 'table_not_allowed') && view.isIncomplete) ||
        (error instanceof Error &&
          error.cause instanceof ServerError &&
          isUnknownName(error.cause));
      if (!mayBeStale || (await view.source.refresh()) === view.catalogue) throw error;
      return attempt(await this.open(request.access), request);
    }
  }
}

function toCell(value: SqlValue): Cell {
  return typeof value === 'bigint' ? String(value) : value;
}

function isUnknownName({ fault }: ServerError): boolean {
  return fault === 'unknown_column' || fault === 'unknown_table';
}

async function execute(
  view: AuthorizedSchema,
  request: QueryRequest,
): Promise<ResultWithSnapshots> {
  const guarded = await view.guard(request.sql, request.parameters);
  const tables = guarded.tables.map((name) => view.require(name));
  const { parameters, signal, skipsChecks } = request;
  const sql = inlineParameters(request.sql, parameters, view.dialect);
  const selectRows = (query: GuardedQuery): Promise<Rows> => select(view, query, request);
  const { value: rows, accessValues } = await view.accessValues.recordDuring(tables, () =>
    skipsChecks
      ? selectRows(guarded)
      : selectVerified(view, { sql, guarded, select: selectRows, signal }),
  );
  return {
    result: annotateResult(buildResult(rows, guarded, view, { ...request, sql }), guarded.lineage),
    stamps: createSnapshots(tables, request.access, accessValues),
  };
}

async function dryRun(view: AuthorizedSchema, request: QueryRequest): Promise<void> {
  const guarded = await view.guard(request.sql, request.parameters);
  const driver = await view.source.connector.loadDriver();
  await select(view, { ...guarded, text: driver.buildDryRunStatement(guarded.text) }, request);
}

async function select(
  view: AuthorizedSchema,
  { text, tables }: GuardedQuery,
  { sql, signal }: QueryRequest,
): Promise<Rows> {
  const limits = { maxRows: view.maxRows, maxBytes, timeoutSeconds: view.timeoutSeconds };
  try {
    return await view.source.select(text, limits, signal);
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    throw Object.assign(explainError(error, { view, sql, tables }), { cause: error });
  }
}

function buildResult(
  { columns, rows, truncatedBy, checks, annotations }: VerifiedRows,
  guarded: GuardedQuery,
  view: AuthorizedSchema,
  { sql, units }: QueryRequest,
): ReportData {
  const tables = guarded.tables.map((name) => view.require(name));
  const policyNotes = tables
    .filter(({ rowFilter }) => rowFilter)
    .map(({ name }) => `only the rows of ${name} that you may see`);
  return {
    id: newId(),
    columns: units
      ? columns.map((column) => ({ ...column, unit: new Map(units).get(column.name) }))
      : columns,
    rows,
    rowCount: rows.length,
    truncated: truncatedBy !== undefined,
    truncatedBy,
    sql,
    filters: [...guarded.filters, ...policyNotes],
    queriedAt: new Date().toISOString(),
    checks,
    annotations,
  };
}
