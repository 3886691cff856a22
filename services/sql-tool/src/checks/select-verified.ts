import { hasCode } from '@tallybus/contracts/errors';
import type { Annotation, Cell, Check } from '@tallybus/contracts/report-data';
import {
  type CheckPlan,
  maxCheckedTokens,
  planChecks,
} from '@tallybus/sql/analysis/checks/plan-checks';
import type { GuardedQuery } from '@tallybus/sql/guard/guard';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';
import type { Rows } from '../drivers/read-rows.ts';
import { annotateTie } from './limit-ties.ts';
import { Prober } from './prober.ts';
import { listPatternAnnotations, runChecks } from './run-checks.ts';
import { annotateDataEnd, annotateUnfinishedPeriod } from './unfinished-period.ts';

export interface VerifiedRows extends Rows {
  checks?: Check[];
  annotations?: Annotation[];
}

interface VerifyOptions {
  /** With its parameters inlined. */
  sql: string;
  guarded: GuardedQuery;
  select(guarded: GuardedQuery): Promise<Rows>;
  signal?: AbortSignal;
}

/** After the query, its probes get this long, or as long again as the query took. */
const minProbeTimeoutMs = 2000;
/** Aborting a probe costs its connection, so the probes of a failed query first get time to end. */
const abortDelayMs = 250;

/**
 * Runs a query with its checks beside it. The probes read only tables that the query reads, so the
 * query's access snapshots cover every value that a message quotes.
 */
export async function selectVerified(
  view: AuthorizedSchema,
  options: VerifyOptions,
): Promise<VerifiedRows> {
  const { sql, guarded, select, signal } = options;
  const plan = planChecks(sql, view.guardAccess, view.maxRows);
  if (!plan) {
    const message = `The query has more than ${maxCheckedTokens} tokens, so it was not checked.`;
    return {
      ...(await select(guarded)),
      checks: [{ code: 'query_size', status: 'not_run', message }],
    };
  }
  const controller = new AbortController();
  const prober = new Prober(
    view,
    signal ? AbortSignal.any([signal, controller.signal]) : controller.signal,
  );
  const startTime = performance.now();
  // The query asks for its connection before any probe does.
  const extended = plan.extension && (await view.guard(plan.extension.sql).catch(() => undefined));
  const selecting = selectExtended(view, plan, extended, options);
  const probing = Promise.all([
    runChecks(prober, plan.suspects),
    listPatternAnnotations(prober, plan.suspects),
  ]);
  const abortAfter = (delayMs: number): void => {
    const timer = setTimeout(() => controller.abort(), delayMs);
    void probing.then(() => clearTimeout(timer));
  };

  const { rows, tie, latestDates } = await selecting.catch((error) => {
    abortAfter(abortDelayMs);
    throw error;
  });
  abortAfter(Math.max(minProbeTimeoutMs, performance.now() - startTime));
  const [checks, patterns] = await probing;
  signal?.throwIfAborted();
  const today = Temporal.Now.plainDateISO(view.timezone);
  const period =
    plan.isAggregated &&
    (annotateUnfinishedPeriod(rows, today) ?? annotateDataEnd(rows, latestDates ?? []));
  const annotations = [tie, period, ...patterns].flatMap((annotation) => annotation || []);
  return { ...rows, checks, annotations: annotations.length > 0 ? annotations : undefined };
}

async function selectExtended(
  view: AuthorizedSchema,
  { extension }: CheckPlan,
  extended: GuardedQuery | undefined,
  { guarded, select }: VerifyOptions,
): Promise<{ rows: Rows; tie?: Annotation; latestDates?: Cell[] }> {
  if (extension && extended) {
    try {
      const all = await select(extended);
      const { lookahead, hasLatestDate, extraColumnCount } = extension;
      const columnCount = all.columns.length - extraColumnCount;
      const rowCount = lookahead?.rowCount ?? Infinity;
      return {
        rows: {
          columns: all.columns.slice(0, columnCount),
          rows: all.rows.slice(0, rowCount).map((row) => row.slice(0, columnCount)),
          truncatedBy: all.rows.length < rowCount ? all.truncatedBy : undefined,
        },
        tie: lookahead && annotateTie(view, all, lookahead),
        latestDates:
          hasLatestDate && !all.truncatedBy ? all.rows.map((row) => row.at(-1) ?? null) : undefined,
      };
    } catch (error) {
      // An added row or column may be the cause, and an error must describe the query as written.
      if (!hasCode(error, 'sql_failed', 'too_large')) throw error;
    }
  }
  return { rows: await select(guarded) };
}
