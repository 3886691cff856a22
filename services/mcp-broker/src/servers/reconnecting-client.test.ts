import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createLogger } from '@tallybus/runtime/logger';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ReconnectingMcpClient } from './reconnecting-client.ts';

const logger = createLogger({ TALLYBUS_LOG_LEVEL: 'silent' });
const redact = (text) => text.replaceAll('hunter2-key', '[secret]');
const greeting = {
  protocolVersion: '2025-06-18',
  capabilities: { tools: {} },
  serverInfo: { name: 'plain', version: '1' },
};

async function keep(handle, transport) {
  const http = createServer(handle);
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const config = { baseUrl: `http://127.0.0.1:${http.address().port}`, headers: {}, transport };
  const server = new ReconnectingMcpClient({ config, trusted: true, redact }, logger);
  onTestFinished(async () => {
    await server.close();
    http.close().closeAllConnections();
  });
  return { server, http };
}

/** Written without the SDK, whose servers would do none of this. */
async function plainServer(tools, onCall) {
  const results = { initialize: greeting, ping: {}, 'tools/list': { tools, nextCursor: null } };
  const { server } = await keep(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const reply = (result) => {
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ jsonrpc: '2.0', id, result }));
    };
    return method === 'tools/call' ? onCall(response, reply) : reply(results[method]);
  });
  return server;
}

test.each([400, 404])('a change that is answered with HTTP %d is not made again', async (code) => {
  const pay = vi.fn((response) => response.writeHead(code).end());
  const server = await plainServer([{ name: 'pay' }], pay);
  const [tool] = await server.functions();
  const { signal } = new AbortController();
  const output = await server.call({ tool, request: { arguments: {} }, timeoutMs: 9000, signal });
  expect(pay).toHaveBeenCalledOnce();
  expect(output.status).toBe('unknown');
});

test.each([true, false])(
  'one broken connection fails no other call (read-only: %s)',
  async (readOnlyHint) => {
    const replies = [];
    const onCall = vi
      .fn((_, reply) => reply({ content: [] }))
      .mockImplementationOnce((_, reply) => replies.push(reply))
      .mockImplementationOnce((response) => response.destroy());
    const server = await plainServer(
      [{ name: 'pay' }, { name: 'other', annotations: { readOnlyHint } }],
      onCall,
    );
    const [pay, other] = await server.functions();
    const { signal } = new AbortController();
    const call = (tool) =>
      server.call({ tool, request: { arguments: {} }, timeoutMs: 9000, signal });

    const paying = call(pay);
    await vi.waitUntil(() => replies.length > 0, 9000);
    expect((await call(other)).status).toBe(readOnlyHint ? 'ok' : 'unknown');
    replies[0]({ content: [] });
    expect((await paying).status).toBe('ok');
  },
);

test('a tool with an empty schema or null fields is listed, and needs approval', async () => {
  const server = await plainServer([
    { name: 'bare', description: null, inputSchema: {}, annotations: { readOnlyHint: 'false' } },
  ]);
  const parameters = { type: 'object', properties: {} };
  expect(await server.functions()).toEqual([
    { name: 'bare', description: '', parameters, readOnly: false },
  ]);
});

test('a secret is blanked in descriptions and schemas', async () => {
  const inputSchema = { type: 'object', properties: { key: { default: 'hunter2-key' } } };
  const server = await plainServer([{ name: 'a', description: 'Uses hunter2-key', inputSchema }]);
  expect(await server.functions()).toMatchObject([
    { description: 'Uses [secret]', parameters: { properties: { key: { default: '[secret]' } } } },
  ]);
});

test('an event stream that never names its endpoint is given up', async () => {
  const { server, http } = await keep((_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  }, 'sse');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const testing = server.test({ showStderr: false });
  await once(http, 'request');
  vi.advanceTimersByTime(60_000);
  await expect(testing).rejects.toThrow('did not start in time');
});
