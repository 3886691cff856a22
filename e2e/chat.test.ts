import { once } from 'node:events';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';
import { startDemoStack } from './demo-stack.ts';
import { chartAugust, chartBlocks } from './sales-script.ts';

const stack = await startDemoStack();
const { model, client, ask, agentId } = stack;
afterAll(() => stack.stop());

const never = () => new Promise(() => {});

async function startWaitingRun() {
  const before = model.requests.length;
  model.script(never);
  const sessionId = await client.createSession();
  const stream = await client.ask({ sessionId, agentId, content: 'Wait' });
  await vi.waitUntil(() => model.requests.length > before, 10_000);
  return { sessionId, stream, request: model.requests.at(-1) };
}

describe('plain chat', () => {
  test('offers no tools, and remembers the last 20 messages', async () => {
    model.script(({ messages }) => ({ text: `Re: ${messages.at(-1).content}` }));
    const sessionId = await client.createSession();
    for (let turn = 1; turn <= 12; turn++) await ask(`q${turn}`, { sessionId, agentId: undefined });

    const { messages, tools } = model.requests.at(-1);
    expect(tools).toBeUndefined();
    expect(messages).toHaveLength(21);
    expect(messages.slice(0, 2)).toEqual([
      { role: 'user', content: 'q2' },
      { role: 'assistant', content: 'Re: q2' },
    ]);
  });

  test('withdraws a reply that was cut, and stores only the whole one', async () => {
    model.script([{ text: 'This reply is cut off', cutAfter: 3 }, { text: 'Whole.' }]);
    const { events, finished } = await ask('Hello', { agentId: undefined });
    expect(events.map(({ type }) => type)).toContain('text.reset');
    expect(finished).toMatchObject({ status: 'completed', content: 'Whole.' });
    expect(finished.usage.modelCalls).toBe(2);
  });

  test.each(['length', 'content_filter'])(
    'counts a reply that ends with %s',
    async (finishReason) => {
      model.script([{ text: 'Half a reply', finishReason }]);
      const { finished } = await ask('Hello', { agentId: undefined });
      expect(finished).toMatchObject({ status: 'failed', usage: { modelCalls: 1 } });
      expect(finished.usage.outputTokens).toBeGreaterThan(0);
    },
  );

  test('does not run the reasoning of a retry into the sentence that was cut', async () => {
    model.script([
      { reasoning: 'It is 4000', cutAfter: 3 },
      { reasoning: '12 orders.', text: 'Whole.' },
    ]);
    const { events } = await ask('Hello', { agentId: undefined });
    const reasoning = events.map((event) => (event.type === 'reasoning' ? event.delta : ''));
    expect(reasoning.join('')).toMatch(/^It i.*\n\n12 orders\.$/);
  });
});

describe('admission', () => {
  test.each([
    [{ sessionId: '999999' }, 'session_not_found'],
    [{ agentId: '999999' }, 'agent_not_found'],
    [{ agentId: undefined, model: 'other' }, 'model_not_found'],
    [{ enableWorkFlow: true }, 'mode_conflict'],
    [{ content: ' ' }, 'invalid_request'],
  ])('refuses %j as %s', async (fields, code) => {
    await expect(ask('Hello', fields)).rejects.toMatchObject({ code });
  });

  test("keeps a user out of another's session, run and result", async () => {
    model.script([chartAugust]);
    const { sessionId, runId, tables } = await ask('August');
    const other = await stack.addUser('other');
    await expect(other.ask({ sessionId, agentId, content: 'Hi' })).rejects.toMatchObject({
      code: 'session_not_found',
    });
    await expect(other.subscribe(runId).collect()).rejects.toMatchObject({ code: 'run_not_found' });
    await expect(other.call('GET', `/agent/result/${tables[0].id}`)).rejects.toMatchObject({
      code: 'result_not_found',
    });
  });

  test('gives the same run for the same requestId', async () => {
    model.script([chartAugust]);
    const first = await ask('August', { requestId: 'one' });
    const again = { requestId: 'one', sessionId: first.sessionId };
    expect((await ask('August', again)).events).toEqual(first.events);
    await expect(ask('July', again)).rejects.toMatchObject({ code: 'conflict' });
  });

  test('refuses a second question until the first is cancelled, which reaches the model', async () => {
    const { sessionId, stream, request } = await startWaitingRun();
    await expect(ask('Second', { sessionId })).rejects.toMatchObject({ code: 'session_busy' });

    client.cancel(stream.runId);
    expect((await stream.collect()).finished.status).toBe('cancelled');
    await vi.waitUntil(() => model.abortedRequests.includes(request), 10_000);
    model.script([{ text: 'Free again.' }]);
    expect((await ask('Third', { sessionId })).finished.content).toBe('Free again.');
  });
});

describe('the socket', () => {
  async function openSocket() {
    const socket = new WebSocket(`${stack.url.replace('http', 'ws')}/ws`);
    onTestFinished(() => socket.terminate());
    const frames = [];
    socket.on('message', (data) => frames.push(JSON.parse(String(data))));
    await once(socket, 'open');
    return { socket, frames };
  }

  test('replays the events after any seq', async () => {
    model.script([chartAugust]);
    const { runId, events } = await ask('August');
    for (const after of [0, 3, events.length - 1]) {
      expect((await client.subscribe(runId, after).collect()).events).toEqual(events.slice(after));
    }
    await expect(client.subscribe(runId, events.length).collect()).rejects.toThrow('ended at seq');
  });

  test('refuses malformed frames and stays open', async () => {
    const { socket, frames } = await openSocket();
    socket.send(JSON.stringify({ type: 'auth', token: client.token }));
    for (const text of ['{', 'null', '{"type":"x"}', '{"type":"chat","requestId":"r"}'])
      socket.send(text);
    socket.send('{"type":"subscribe","runId":"*"}');
    await vi.waitUntil(() => frames.length === 6, 10_000);
    expect(frames.filter(({ error }) => error === 'invalid_request')).toHaveLength(4);
    expect(frames).toContainEqual(expect.objectContaining({ type: 'refused', requestId: 'r' }));
    expect(frames).toContainEqual(expect.objectContaining({ runId: '*', error: 'run_not_found' }));
    expect(socket.readyState).toBe(WebSocket.OPEN);
  });

  test.each([
    { type: 'auth', token: 'wrong' },
    { type: 'cancel', runId: 'a' },
  ])('closes with 4401 when it opens with %j', async (frame) => {
    const { socket } = await openSocket();
    socket.send(JSON.stringify(frame));
    expect((await once(socket, 'close'))[0]).toBe(4401);
  });

  test('closes with 4401 on logout', async () => {
    const user = await stack.addUser('leaver');
    const { socket } = await openSocket();
    socket.send(JSON.stringify({ type: 'auth', token: user.token }));
    await once(socket, 'message');
    const closed = once(socket, 'close');
    await user.call('POST', '/auth/logout');
    expect((await closed)[0]).toBe(4401);
  });
});

describe('POST /chat/send', () => {
  async function send(signal?) {
    const sessionId = await client.createSession();
    const response = await fetch(`${stack.url}/chat/send`, {
      method: 'POST',
      headers: { authorization: `Bearer ${client.token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ sessionId, agentId, content: 'August', model: '' }),
      signal,
    });
    return { sessionId, response };
  }
  const getData = (text) => [...text.matchAll(/^data:(.*)$/gm)].map(([, json]) => JSON.parse(json));

  test('streams steps, reasoning and the same text that is stored', async () => {
    model.script([{ ...chartAugust, reasoning: 'hm' }]);
    const { sessionId, response } = await send();
    const text = await response.text();
    expect(text).toMatch(/^:connected\n\n.*event:done\ndata:.*:disconnected\n\n$/s);

    const frames = getData(text);
    const of = (name) => frames.filter(({ event }) => event === name).map(({ content }) => content);
    expect(frames).toContainEqual(expect.objectContaining({ reasoning_content: 'hm' }));
    expect(of('mcp').map((card) => JSON.parse(card))).toMatchObject([
      { name: 'EchartsAgent', status: 'pending' },
      { name: 'EchartsAgent', status: 'success' },
    ]);
    const content = of('content').join('');
    expect(chartBlocks(content)[0].series[0].data).toEqual([4000, 2400, 2000, 1200]);
    const { rows } = await client.call('GET', `/system/message/list?sessionId=${sessionId}`);
    expect(rows[1].content).toBe(content);
  });

  test('shows a failure as text as well as an error', async () => {
    model.script([{ status: 401, body: { error: { message: 'bad key' } } }]);
    const frames = getData(await (await send()).response.text());
    expect(frames.map(({ event }) => event)).toEqual(['content', 'error']);
    expect(frames[0].content).toMatch(/key/);
  });

  test('cancels the run when the client stops reading', async () => {
    model.script(never);
    const stop = new AbortController();
    const { response } = await send(stop.signal);
    stop.abort();
    const { finished } = await client.subscribe(response.headers.get('tallybus-run-id')).collect();
    expect(finished.status).toBe('cancelled');
  });
});
