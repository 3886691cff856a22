import { loadService } from '@tallybus/cli/stack/services';
import { waitUntil } from '@tallybus/testing/wait-until';
import { afterAll, expect, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { august, call, salesSql } from './sales-script.ts';

const stack = await startDemoStack(
  { TALLYBUS_DRAIN_SECONDS: '0' },
  { without: ['supervisor', 'rag'] },
);
const { model, ask, client } = stack;
const startSupervisor = async () => (await loadService('supervisor'))(stack);
let supervisor = await startSupervisor();
afterAll(async () => {
  await supervisor.stop();
  await stack.stop();
});

const query = (sql = august) => ({ toolCalls: [call('SqlAgent', { sql, final: false })] });
const wrong = { text: '华东 leads with 4,000. The total is $912,400. Good month.' };
const right = { text: '华东 leads with 4,000. The total is $9,600. Good month.' };
const joinDeltas = (events) => events.map((it) => (it.type === 'text' ? it.delta : '')).join('');
const listStatuses = ({ numbers }) => numbers.map(({ text, status }) => `${text} ${status}`);

test('verified numbers cost no call, and are stored with their cells', async () => {
  model.script([query(), right]);
  const { finished, tables, sessionId } = await ask('August');
  const resultId = tables[0].id;
  expect(finished.usage.modelCalls).toBe(2);
  expect(finished.numbers).toMatchObject([
    {
      text: '4,000',
      offset: 14,
      source: { type: 'cell', cells: [{ resultId, row: 0, column: 1 }] },
    },
    { text: '9,600', status: 'verified', source: { type: 'total' } },
  ]);
  const stored = await client.call('GET', `/system/session/${sessionId}/turns`);
  expect(stored.rows[0].parts.at(-1)).toMatchObject({
    text: right.text,
    numbers: finished.numbers,
  });

  model.script([
    query(salesSql('2026-09-01', '2026-10-01')),
    { text: 'It was 9,600, and is 7,777.' },
  ]);
  const followUp = await ask('And September?', { sessionId });
  expect(listStatuses(followUp.finished)).toEqual(['9,600 verified', '7,777 verified']);
});

test('a follow-up without a query is verified against earlier results', async () => {
  model.script([query(), right]);
  const { sessionId } = await ask('August');
  model.script([wrong, right]);
  const { finished } = await ask('Say that again', { sessionId });
  expect(listStatuses(finished)).toEqual(['4,000 verified', '9,600 verified']);
});

test('an unsupported number is never sent, and its rewrite continues the text', async () => {
  model.script([query(), wrong, right]);
  const { events, finished, steps } = await ask('August');
  expect(model.requests.at(-1).messages.at(-1).content).toContain('912,400');
  expect(joinDeltas(events)).toBe(right.text);
  expect(steps).toEqual(['SqlAgent completed', 'Supervisor completed']);
  expect(finished.usage.modelCalls).toBe(3);
});

test('a number that is still unsupported is marked, in the language of the question', async () => {
  model.script([query(), wrong, { text: '华南的销售额为4000元。' }]);
  const { finished } = await ask('八月的销售额');
  expect(finished.content).toMatch(/```\n\n华南的销售额为4000元（未核实）。$/);
  expect(listStatuses(finished)).toEqual(['4000 unverified']);
});

test('if the rewrite fails, the first reply is marked', async () => {
  model.script([query(), wrong, { status: 400 }]);
  const { events, finished } = await ask('August');
  expect(finished.status).toBe('completed');
  expect(joinDeltas(events)).toBe(wrong.text.replace('912,400', '912,400 (unverified)'));
});

test("neither a result with a finding nor a subagent's words are evidence", async () => {
  const text = { text: '华东 sold 4,000.' };
  model.script([query(august.replace("= 'PAID'", "IN ('PAID', 'SETTLED')")), text, text, text]);
  expect(listStatuses((await ask('August')).finished)).toEqual(['4,000 unverified']);
});

test('a retried call starts with nothing held', async () => {
  model.script([query(), { ...wrong, cutAfter: 12 }, right]);
  const { finished } = await ask('August');
  expect(finished.content.endsWith(`\n\n${right.text}`)).toBe(true);
  expect(listStatuses(finished)).toEqual(['4,000 verified', '9,600 verified']);
});

test('text before any evidence is not checked', async () => {
  model.script([{ text: 'A year has 365 days.' }]);
  expect((await ask('Hello')).finished).toMatchObject({
    content: 'A year has 365 days.',
    numbers: [],
  });
});

test('a takeover during the rewrite repeats only the rewrite', async () => {
  model.requests.length = 0;
  const preamble = { ...query(), text: 'It takes 17 seconds.' };
  model.script([preamble, wrong, { ...right, hangAfter: 1 }, right]);
  const asked = ask('August');
  await waitUntil(() => expect(model.requests).toHaveLength(3));
  await supervisor.stop();
  supervisor = await startSupervisor();
  const { events, finished } = await asked;
  expect(joinDeltas(events)).toBe(preamble.text + right.text);
  expect(listStatuses(finished)).toEqual(['4,000 verified', '9,600 verified']);
  expect(model.requests).toHaveLength(4);
});
