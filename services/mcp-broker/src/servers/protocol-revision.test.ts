import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { createLogger } from '@tallybus/runtime/logger';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { ReconnectingMcpClient } from './reconnecting-client.ts';

function createClient(config) {
  const logger = createLogger({ TALLYBUS_LOG_LEVEL: 'silent' });
  const client = new ReconnectingMcpClient({ config, trusted: true, redact: String }, logger);
  onTestFinished(() => client.close());
  const callTool = async (input = {}) => {
    const [tool] = await client.functions();
    const { signal } = new AbortController();
    return client.call({ tool, request: { arguments: input }, timeoutMs: 9000, signal });
  };
  return { client, callTool };
}

/** Serves revision 2026-07-28 only. `intercept` returns true if it has sent the response. */
async function startServer(pay, intercept = () => false) {
  const inputSchema = z.object({
    region: z.string().optional().meta({ 'x-mcp-header': 'Region' }),
  });
  const toolNames = ['pay'];
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: 'modern', version: '1' });
      for (const name of toolNames) server.registerTool(name, { inputSchema }, pay);
      return server;
    },
    { legacy: 'reject' },
  );
  const http = createServer(async (request, response) => {
    const parsedBody = await json(request);
    if (intercept(parsedBody.method, response)) return;
    const webRequest = new Request('http://localhost', {
      method: 'POST',
      headers: request.headers,
    });
    const { status, headers, body } = await handler.fetch(webRequest, { parsedBody });
    response.writeHead(status, Object.fromEntries(headers));
    await pipeline(body ?? [], response).catch(() => {});
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(async () => {
    await handler.close();
    http.close().closeAllConnections();
  });
  const baseUrl = `http://127.0.0.1:${http.address().port}`;
  return { ...createClient({ baseUrl, headers: {} }), handler, toolNames };
}

test('calls an HTTP server with parameter headers, and follows changes to its tools', async () => {
  const { client, callTool, handler, toolNames } = await startServer(({ region }) => ({
    content: [{ type: 'text', text: `Paid in ${region}` }],
  }));
  expect(await callTool({ region: 'west' })).toEqual({ status: 'ok', text: 'Paid in west' });
  toolNames.push('refund');
  handler.notify.toolsChanged();
  await vi.waitFor(async () => expect(await client.functions()).toHaveLength(2), 9000);
});

test('calls a command', async () => {
  const script = `
    import { McpServer } from '@modelcontextprotocol/server';
    import { serveStdio } from '@modelcontextprotocol/server/stdio';
    serveStdio(() => {
      const server = new McpServer({ name: 'modern', version: '1' });
      server.registerTool('pay', {}, () => ({ content: [{ type: 'text', text: 'Paid' }] }));
      return server;
    }, { legacy: 'reject' });`;
  const { client, callTool } = createClient({
    command: process.execPath,
    args: ['-e', script],
    env: {},
  });
  await client.test({ showStderr: true });
  expect(await callTool()).toEqual({ status: 'ok', text: 'Paid' });
});

test.each([400, 404, 502])(
  'a write is sent once if the server then fails with HTTP %d',
  async (status) => {
    let callCount = 0;
    let failedProbeCount = 0;
    const { callTool } = await startServer(vi.fn(), (method, response) => {
      if (method === 'tools/call') callCount++;
      else if (callCount === 0 || ++failedProbeCount > 2) return false;
      return response.writeHead(status).end();
    });
    expect((await callTool()).status).toBe('unknown');
    expect(callCount).toBe(1);
  },
);

test('a write whose result is input_required is not sent again', async () => {
  const pay = vi.fn(() => ({ resultType: 'input_required', requestState: 'next' }));
  const { callTool } = await startServer(pay);
  expect(await callTool()).toEqual({
    status: 'failed',
    text: expect.stringContaining('further input'),
  });
  expect(pay).toHaveBeenCalledOnce();
});
