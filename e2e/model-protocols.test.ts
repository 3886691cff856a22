import { loadService } from '@tallybus/cli/stack/services';
import { encodeTurn } from '@tallybus/testing/protocol-events';
import { startProtocolServer } from '@tallybus/testing/protocol-server';
import { waitUntil } from '@tallybus/testing/wait-until';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { inspect, startDemoStack } from './demo-stack.ts';
import { august, augustRows, call } from './sales-script.ts';

let stack: Awaited<ReturnType<typeof startDemoStack>>;
beforeAll(async () => {
  stack = await startDemoStack({ TALLYBUS_DRAIN_SECONDS: '0' }, { without: ['supervisor', 'rag'] });
});
afterAll(() => stack.stop());

async function startSupervisor() {
  const service = await (await loadService('supervisor'))(stack);
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= service.stop());
  onTestFinished(stop);
  return { stop };
}

test.each([
  ['chat-completions', 'Sum it.'],
  ['responses', 'c2lnbmVk'],
  ['anthropic', 'c2lnbmVk'],
  ['ollama', 'Sum it.'],
])('a run over %s is taken over with its provider data', async (protocol, providerData) => {
  const server = await startProtocolServer();
  onTestFinished(() => server.stop());
  server.script(
    {
      chunks: encodeTurn(protocol, {
        reasoning: 'Sum it.',
        toolCalls: [call('SqlAgent', { sql: august })],
      }),
    },
    { chunks: encodeTurn(protocol, { text: 'One moment' }), hangAfter: 2 },
    { chunks: encodeTurn(protocol, { text: '华东 leads.' }) },
  );
  const model = { modelName: protocol, apiHost: server.url, protocol, contextTokens: 32_000 };
  const modelId = await stack.client.call('POST', '/system/model', model);
  const { dataSourceId } = await stack.client.call('GET', `/agent/agent/${stack.agentId}`);
  const agentId = await stack.client.call('POST', '/agent/agent', {
    agentName: protocol,
    modelId,
    dataSourceId,
  });
  const first = await startSupervisor();
  const run = await stack.client.ask({
    content: 'Sales?',
    agentId,
    sessionId: await stack.client.createSession(),
  });
  await waitUntil(() => expect(server.requests).toHaveLength(2));
  await first.stop();
  await startSupervisor();

  const { events, finished } = await run.collect();
  expect(inspect(events).tables.map(({ rows }) => rows)).toEqual([augustRows]);
  expect(finished).toMatchObject({
    status: 'completed',
    content: expect.stringMatching(/华东 leads\.$/),
  });
  expect(server.requests[2].body).toEqual(server.requests[1].body);
  expect(JSON.stringify(server.requests[2].body)).toContain(providerData);
});
