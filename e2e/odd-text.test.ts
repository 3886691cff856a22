import { afterAll, expect, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { call } from './sales-script.ts';

const stack = await startDemoStack();
const { model, client, ask } = stack;
afterAll(() => stack.stop());

const halfEmoji = '😀'.charAt(0);

/** Providers refuse a request that holds half of a surrogate pair. */
function lastPromptIsWellFormed() {
  return model.requests.at(-1).messages.every(({ content }) => content.isWellFormed());
}

test.each([
  [{ prompt_tokens: 10.4, completion_tokens: 2.6 }, 10, 3],
  [{ prompt_tokens: -1, completion_tokens: -1, total_tokens: -1 }, 0, 0],
  [{ prompt_tokens: 1e30, completion_tokens: 5 }, 0, 5],
])('a run ends whatever token counts it is given: %j', async (usage, inputTokens, outputTokens) => {
  const choices = [{ delta: { content: 'Hello' }, finish_reason: 'stop' }];
  model.script([{ chunks: [{ choices, usage }] }]);
  const { finished } = await ask('Hi');
  expect(finished).toMatchObject({ status: 'completed', usage: { inputTokens, outputTokens } });
});

test('half an emoji in a question or a reply is stored, and spoils no later prompt', async () => {
  model.script([{ text: `Hello ${halfEmoji}` }, { text: 'Again' }]);
  const { sessionId, finished } = await ask(`Hi ${halfEmoji}`);
  expect(finished.status).toBe('completed');
  expect(lastPromptIsWellFormed()).toBe(true);

  expect((await ask('More', { sessionId })).finished.content).toBe('Again');
  expect(lastPromptIsWellFormed()).toBe(true);
});

test('half an emoji in a query or a chart is stored', async () => {
  const sql = `SELECT 'a${halfEmoji}' AS name, 1 AS amount`;
  const chart = { type: 'bar', x: 'name', y: ['amount'], title: halfEmoji };
  model.script([{ toolCalls: [call('EchartsAgent', { sql, chart })] }]);
  const { finished, charts } = await ask('Chart it');
  expect(finished.status).toBe('completed');
  expect(charts).toHaveLength(1);
});

test.each(['', 'a'])('a long answer is recalled without splitting an emoji: %j', async (start) => {
  model.script([{ text: start + '😀'.repeat(5000) }, { text: 'Again' }]);
  const sessionId = await client.createSession();
  await ask('Smile', { sessionId });
  expect((await ask('More', { sessionId })).finished.content).toBe('Again');
  expect(lastPromptIsWellFormed()).toBe(true);
});
