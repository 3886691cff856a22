import { listWarnings } from '@tallybus/answer/result-predicates';
import type { TallybusClient } from '@tallybus/client/client';
import { ClientError } from '@tallybus/client/client-error';
import { TallybusError } from '@tallybus/contracts/errors';
import type { EventOf } from '@tallybus/contracts/events';
import type { ReportData } from '@tallybus/contracts/report-data';
import { tokenize } from '@tallybus/sql/parser/lexer';
import { getDifference } from './compare-rows.ts';
import type { GoldQuestion } from './questions.ts';
import type { Target } from './targets.ts';
import { wholeRows } from './whole-rows.ts';

export interface Verdict {
  /** Why the answer does not count as right. */
  miss?: string;
  answerSql?: string;
  /** The run completed with rows that differ from the gold rows, and showed no warning with them. */
  unwarned?: boolean;
  runId?: string;
  usage?: EventOf<'run.finished'>['usage'];
}

export interface Trial {
  client: TallybusClient;
  target: Target;
  anyOrder: boolean;
  strict: boolean;
  signal: AbortSignal;
}

/** Whether the guard and the server accept the gold SQL. */
export async function judgeGold({ sql }: GoldQuestion, trial: Trial): Promise<Verdict> {
  return { miss: await query(sql, trial).then(() => undefined, getReason) };
}

/** Asks in a new session, and compares the answer's last table with the gold rows. */
export async function judgeAnswer(question: GoldQuestion, trial: Trial): Promise<Verdict> {
  const gold = await query(question.sql, trial).catch(getReason);
  if (typeof gold === 'string')
    return { miss: `the gold SQL failed, so it was not asked: ${gold}` };
  const { answer, finished } = await ask(question, trial);
  const verdict = { runId: finished.runId, usage: finished.usage, answerSql: answer?.sql };
  if (finished.status !== 'completed') {
    return { ...verdict, miss: `the run ${finished.status}: ${finished.error?.message ?? ''}` };
  }
  if (!answer) return { ...verdict, miss: 'the answer has no table from a query' };

  let isCompared = true;
  const miss = await compare(answer, gold, trial).catch((error: unknown) => {
    isCompared = false;
    return getReason(error);
  });
  for (const sql of miss ? (question.alt_sql ?? []) : []) {
    const other = query(sql, trial).then((rows) => compare(answer, rows, trial));
    if (!(await other.catch(getReason))) return verdict;
  }
  const unwarned = miss !== undefined && isCompared && listWarnings(answer).length === 0;
  return { ...verdict, miss, unwarned };
}

function query(sql: string, { client, target }: Trial): Promise<ReportData> {
  return client.call('POST', `/agent/datasource/${target.dataSourceId}/query`, { sql });
}

async function ask(
  { id, question, evidence }: GoldQuestion,
  { client, target: { agentId }, signal }: Trial,
): Promise<{ answer?: ReportData; finished: EventOf<'run.finished'> }> {
  const sessionId = await client.createSession(`eval ${id}`.slice(0, 60));
  const content = evidence ? `${question}\n\n${evidence}` : question;
  const run = await client.ask({ sessionId, agentId, content });
  const cancel = (): void => client.cancel(run.runId);
  signal.addEventListener('abort', cancel);
  const { events, finished } = await run
    .collect()
    .finally(() => signal.removeEventListener('abort', cancel));
  const answer = events
    .flatMap((event) => (event.type === 'table' && !event.intermediate ? event.result : []))
    .findLast(({ supplied }) => !supplied);
  if (!answer || answer.rows.length === answer.rowCount) return { answer, finished };
  return { answer: await client.call('GET', `/agent/result/${answer.id}`), finished };
}

async function compare(
  answer: ReportData,
  gold: ReportData,
  { client, target, anyOrder, strict }: Trial,
): Promise<string | undefined> {
  const rule = { ordered: !anyOrder && ordersRows(gold.sql, target), strict };
  if (!answer.truncated && !gold.truncated) return getDifference(answer, gold, rule);
  return getDifference(await wholeRows(client, answer), await wholeRows(client, gold), rule);
}

/** An ORDER BY in a subquery or a window says nothing of the result's order. */
function ordersRows(sql: string, { dialect }: Target): boolean {
  let depth = 0;
  return tokenize(sql, dialect).some(({ key }, at, tokens) => {
    if (key === '(') depth += 1;
    if (key === ')') depth -= 1;
    return depth === 0 && key === 'order' && tokens[at + 1]?.key === 'by';
  });
}

function getReason(error: unknown): string {
  if (error instanceof ClientError || error instanceof TallybusError) return error.message;
  throw error;
}
