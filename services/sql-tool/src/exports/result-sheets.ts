import type { Identity } from '@tallybus/contracts/identity';
import type { Cell, ReportData } from '@tallybus/contracts/report-data';
import type { StoredResult } from '@tallybus/store/tables/results';
import type { AuthorizedSchemas } from '../access/authorized-schemas.ts';
import { explainError } from '../queries/explain-error.ts';
import type { QueryAudit } from '../queries/query-audit.ts';
import { createTruncationRow, type Sheet } from './sheet.ts';
import { streamRows } from './stream-rows.ts';

const batchRows = 100;

export function createStoredSheet(result: ReportData): Sheet {
  function* batches(): Generator<Cell[][]> {
    for (let at = 0; at < result.rows.length; at += batchRows) {
      yield result.rows.slice(at, at + batchRows);
    }
    if (result.truncated) yield [createTruncationRow(result.truncatedBy)];
  }
  return { columns: result.columns, batches: batches() };
}

interface Rerun {
  views: AuthorizedSchemas;
  audit: QueryAudit;
  identity: Identity;
  /** The most that the file's format can hold. */
  formatMaxRows: number;
  signal: AbortSignal;
}

/** All rows of a truncated result, from its query run again under today's access. */
export async function createFullSheet(
  { id, data, query, dataSourceId, agentId }: StoredResult,
  { views, audit, identity, formatMaxRows, signal }: Rerun,
): Promise<Sheet> {
  if (!query || !dataSourceId) return createStoredSheet(data);
  const access = { ...identity, dataSourceId, agentId: agentId ?? undefined };
  const entry = audit.begin('sql.export', { access, ...query });
  try {
    const { view, grant } = await views.open(access);
    const { text, tables } = await view.guard(query.sql, query.parameters);
    const { finished, ...sheet } = await streamRows(view.source.connector, text, {
      maxRows: Math.min(grant.source.exportMaxRows, formatMaxRows),
      timeoutSeconds: view.timeoutSeconds,
      signal,
      explain: (error) => explainError(error, { view, sql: query.sql, tables }),
    });
    // The audit log retries or logs a failed insert, and `result.export` is already committed.
    finished.then((rows) => entry.succeed({ resultId: id, rows }), entry.fail).catch(() => {});
    // A report names its columns after the query has run.
    return sheet.columns.length === data.columns.length
      ? { ...sheet, columns: data.columns }
      : sheet;
  } catch (error) {
    await entry.fail(error);
    throw error;
  }
}
