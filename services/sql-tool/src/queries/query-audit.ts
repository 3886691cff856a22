import { isConnectionFault } from '@tallybus/contracts/connection-fault';
import type { DataAccess } from '@tallybus/contracts/data-access';
import { type ErrorCode, toFailure } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import type { AuditEvent, AuditLog } from '@tallybus/store/audit';

interface AuditedQuery {
  access: DataAccess;
  sql: string;
  parameters?: readonly unknown[];
  runId?: string;
}

export interface OpenEntry {
  /** Rejects unless the entry is committed, and the rows must then be withheld. */
  succeed(detail: { resultId: string; rows: number }): Promise<void>;
  /** Never rejects, so that the caller reports `error` itself. */
  fail(error: unknown): Promise<void>;
}

const maxSqlLength = 65_536;

const refusalCodes = new Set<ErrorCode>([
  'sql_refused',
  'table_not_allowed',
  'no_allowed_tables',
  'no_data_source',
  'forbidden',
  'agent_disabled',
  'agent_not_found',
]);

/** Records each query with how it ended. An error's text may quote rows, so only its code is kept. */
export class QueryAudit {
  readonly #log: AuditLog;

  constructor(log: AuditLog) {
    this.#log = log;
  }

  begin(
    action: 'sql.query' | 'sql.export',
    { access, sql, parameters, runId }: AuditedQuery,
  ): OpenEntry {
    const startedAt = Date.now();
    const record = (outcome: AuditEvent['outcome'], detail: object): Promise<void> =>
      this.#log.record({
        tenantId: access.tenantId,
        actorId: access.userId,
        action,
        target: `datasource:${access.dataSourceId}`,
        outcome,
        detail: {
          sql: sql.slice(0, maxSqlLength),
          parameters: parameters?.map(String),
          agentId: access.agentId,
          runId,
          durationMs: Date.now() - startedAt,
          ...detail,
        },
      });
    return {
      succeed: (detail) => record('ok', detail),
      async fail(error) {
        const { code } = toFailure(error);
        const outcome = refusalCodes.has(code) ? 'refused' : 'failed';
        const commit = record(outcome, { error: code }).catch(() => {});
        // During an outage, waiting would add a second timeout to the first.
        if (!isConnectionFault(error)) await commit;
      },
    };
  }

  /** Rows leave before an export ends, so this entry is committed before the first of them. */
  recordExportStart(
    { tenantId, userId }: Identity,
    detail: { resultId: string; format: string; whole: boolean },
  ): Promise<void> {
    return this.#log.record({
      tenantId,
      actorId: userId,
      action: 'result.export',
      target: `result:${detail.resultId}`,
      outcome: 'ok',
      detail,
    });
  }
}
