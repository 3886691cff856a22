import { runEvaluation } from '@tallybus/cli/evaluation/run-evaluation';
import { afterAll, expect, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { call } from './sales-script.ts';

const stack = await startDemoStack();
afterAll(() => stack.stop());

const orders = 'demo_agent_sales_order';
const ids = `SELECT id FROM ${orders}`;
const many = `SELECT a.id, NULL, '' FROM ${orders} a CROSS JOIN ${orders} b CROSS JOIN ${orders} c`;

const evaluate = (questions, options = {}) =>
  runEvaluation(stack.client, questions, {
    defaultAgentId: stack.agentId,
    concurrency: 3,
    signal: new AbortController().signal,
    onProgress() {},
    ...options,
  });

test('answers are judged by their rows, and their calls are counted', async () => {
  // The scripted model runs the evidence as its SQL.
  stack.model.script(({ messages }) => {
    const [, sql] = messages.findLast(({ role }) => role === 'user').content.split('\n\n');
    const isFirstTurn = messages.at(-1).role === 'user';
    return sql && isFirstTurn
      ? { toolCalls: [call('SqlAgent', { sql, final: true })] }
      : { text: 'So.' };
  });
  const questions = Object.entries({
    unordered: { sql: `SELECT id FROM (${ids} ORDER BY id) t`, evidence: `${ids} ORDER BY -id` },
    ordered: { sql: `${ids} ORDER BY id`, evidence: `${ids} ORDER BY -id` },
    alternative: { sql: ids, alt_sql: ['SELECT nope', 'SELECT 1'], evidence: 'SELECT 1.0' },
    empty: { sql: `${ids} WHERE id = 0`, evidence: `${ids} WHERE id < 0` },
    pastTheCap: { sql: many, evidence: `${many} ORDER BY 1 DESC` },
    wrongPastTheCap: { sql: `${many} ORDER BY 1`, evidence: `${many} ORDER BY 1 LIMIT 1500` },
    prose: { sql: ids },
    brokenGold: { sql: 'SELECT nope' },
    marked: { sql: 'SELECT nope', runs_mariadb: false, runs_mysql: false },
  }).map(([id, rest]) => ({ id, question: id, ...rest }));

  const report = await evaluate(questions);
  expect(Object.fromEntries(report.misses.map(({ id, miss }) => [id, miss]))).toEqual({
    ordered: 'the right rows, in another order',
    wrongPastTheCap: expect.stringMatching(/^1500 rows/),
    prose: 'the answer has no table from a query',
    brokenGold: expect.stringMatching(/^the gold SQL failed.*nope/),
  });
  expect(report).toMatchObject({
    questions: 8,
    correct: 4,
    accuracy: 50,
    skipped: 1,
    unwarnedWrong: 2,
  });
  expect(report.modelCalls).toBe(stack.model.requests.length);
  expect(report.inputTokens).toBeGreaterThan(0);
});

test('gold SQL goes through the guard, with no model', async () => {
  const questions = [ids, `DELETE FROM ${orders}`].map((sql) => ({ id: sql, question: 'Q', sql }));
  expect(await evaluate(questions, { gold: true })).toMatchObject({
    correct: 1,
    modelCalls: 0,
    misses: [{ id: `DELETE FROM ${orders}` }],
  });
});
