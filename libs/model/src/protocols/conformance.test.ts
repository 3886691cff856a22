import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { encodeEvent, encodeTurn } from '@tallybus/testing/protocol-events';
import { startProtocolServer } from '@tallybus/testing/protocol-server';
import { waitUntil } from '@tallybus/testing/wait-until';
import * as fc from 'fast-check';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { chat } from '../chat.ts';
import { ChatRequest } from '../chat-request.ts';
import { ContextOverflowError, EmptyReplyError } from '../errors.ts';
import { findProvider } from '../providers.ts';

// retry-delay.test.ts covers the delays themselves.
vi.mock('node:timers/promises', async (importOriginal) => ({
  ...(await importOriginal()),
  setTimeout: async () => undefined,
}));
for (const prefix of ['OPENAI', 'ANTHROPIC']) {
  for (const name of ['API_KEY', 'AUTH_TOKEN', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID'])
    vi.stubEnv(`${prefix}_${name}`, 'ambient');
  vi.stubEnv(`${prefix}_CUSTOM_HEADERS`, 'x-leak: ambient');
}

const server = await startProtocolServer();
afterAll(() => server.stop());

const parameters = { type: 'object', properties: { sql: { type: 'string' } } };
const tools = [{ name: 'query', description: 'Runs SQL', parameters }];
const prompt = [
  { role: 'system', content: 'Rules' },
  { role: 'user', content: 'Sales?' },
];
const toolCalls = [
  { name: 'query', arguments: { sql: 'SELECT 1' } },
  { name: 'query', arguments: { sql: "SELECT '华'" } },
];
const cache_control = { type: 'ephemeral' };
const reject = (status, message, fields = {}) => ({
  status,
  body: { error: { message, ...fields } },
});

/** For each protocol: its SDK's request type, and the parts of a request that the cases expect. */
const protocols = {
  'chat-completions': {
    path: '/v1/chat/completions',
    requestType:
      "import('openai/resources/chat/completions').ChatCompletionCreateParamsStreaming & { enable_thinking?: true; messages: { reasoning_content?: string }[] }",
    firstBody: { messages: prompt, tools: [{ type: 'function', function: tools[0] }] },
    getHistory: (body) => body.messages.slice(2),
    toolHistory: (ids) => [
      {
        role: 'assistant',
        tool_calls: ids.map((id, index) => ({
          id,
          function: { arguments: JSON.stringify(toolCalls[index].arguments) },
        })),
      },
      ...ids.map((id) => ({ role: 'tool', tool_call_id: id, content: '42' })),
    ],
    thinking: { enable_thinking: true },
    providerData: '"reasoning_content":"Sum it."',
    streamError: { error: { message: 'Overloaded' } },
    overflow: reject(
      400,
      "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.",
    ),
    document: { choices: [{ message: { content: 'Whole' } }] },
  },
  responses: {
    path: '/v1/responses',
    requestType: "import('openai/resources/responses/responses').ResponseCreateParamsStreaming",
    firstBody: {
      input: prompt,
      store: false,
      tools: [{ type: 'function', ...tools[0], strict: false }],
    },
    getHistory: (body) => body.input.slice(2),
    toolHistory: (ids) => [
      ...ids.map((id, index) => ({
        type: 'function_call',
        call_id: id,
        arguments: JSON.stringify(toolCalls[index].arguments),
      })),
      ...ids.map((id) => ({ type: 'function_call_output', call_id: id, output: '42' })),
    ],
    thinking: { reasoning: { summary: 'auto' }, include: ['reasoning.encrypted_content'] },
    providerData: '"encrypted_content":"c2lnbmVk"',
    signatureError: reject(400, 'It could not be verified.', { code: 'invalid_encrypted_content' }),
    streamError: {
      type: 'response.failed',
      response: { error: { code: 'server_error', message: 'Overloaded' } },
    },
    overflow: {
      chunks: [
        {
          type: 'error',
          code: 'context_length_exceeded',
          message:
            'Input tokens exceed the configured limit of 8192 tokens. Your messages resulted in 9000 tokens.',
        },
      ],
    },
    document: { output: [{ type: 'message', content: [{ type: 'output_text', text: 'Whole' }] }] },
  },
  anthropic: {
    path: '/v1/messages',
    requestType: "import('@anthropic-ai/sdk/resources/messages').MessageCreateParamsStreaming",
    firstBody: {
      system: [{ text: 'Rules', cache_control }],
      messages: [{ role: 'user', content: [{ text: 'Sales?', cache_control }] }],
      tools: [{ name: 'query', input_schema: parameters }],
    },
    getHistory: (body) => body.messages.slice(1),
    toolHistory: (ids) => [
      {
        role: 'assistant',
        content: ids.map((id, index) => ({
          type: 'tool_use',
          id,
          input: toolCalls[index].arguments,
        })),
      },
      {
        role: 'user',
        content: [
          { tool_use_id: ids[0], content: '42' },
          { tool_use_id: ids[1], cache_control },
        ],
      },
    ],
    thinking: { thinking: { type: 'adaptive' } },
    providerData: '"thinking":"Sum it.","signature":"c2lnbmVk"',
    signatureError: reject(400, 'messages.1.content.0: Invalid `signature` in `thinking` block.'),
    streamError: { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
    overflow: reject(400, 'prompt is too long: 9000 tokens > 8192 maximum'),
    document: { content: [{ type: 'text', text: 'Whole' }], stop_reason: 'end_turn' },
  },
  ollama: {
    path: '/api/chat',
    requestType: "import('ollama').ChatRequest & { truncate: false; shift: false }",
    firstBody: {
      messages: prompt,
      tools: [{ function: tools[0] }],
      think: false,
      options: { num_ctx: 16_384 },
    },
    getHistory: (body) => body.messages.slice(2),
    toolHistory: (ids) => [
      { role: 'assistant', tool_calls: toolCalls.map((call) => ({ function: call })) },
      ...ids.map(() => ({ role: 'tool', tool_name: 'query', content: '42' })),
    ],
    thinking: expect.not.objectContaining({ think: false }),
    providerData: '"thinking":"Sum it."',
    streamError: { error: 'Overloaded' },
    overflow: {
      status: 400,
      body: { error: 'request (9000 tokens) exceeds the available context size (8192 tokens)' },
    },
    document: { message: { content: 'Whole' }, done: true },
  },
};

function createEndpoint(protocol, fields = {}) {
  return {
    name: 'm',
    url: server.url,
    providerCode: '',
    protocol,
    sealedKey: 'sk-secret',
    extraBody: {},
    trusted: true,
    ...fields,
  };
}

function ask(protocol, { endpoint = {}, ...options } = {}) {
  const { signal } = new AbortController();
  return chat({
    endpoint: createEndpoint(protocol, endpoint),
    openSecret: String,
    messages: prompt,
    tools,
    enableThinking: false,
    signal,
    ...options,
  });
}

function appendResults({ message, toolCalls: calls }) {
  return [
    ...prompt,
    message,
    ...calls.map(({ id }) => ({ role: 'tool', toolCallId: id, content: '42' })),
  ];
}

describe.each(Object.entries(protocols))('%s', (protocol, expected) => {
  const stream = (turn) => ({ chunks: encodeTurn(protocol, turn) });
  const answer = stream({ text: 'Done' });
  const partialChunks = encodeTurn(protocol, { text: 'A wrong answer' }).slice(0, 3);

  test('a first call streams text, and reports tool calls and usage', async () => {
    server.script(stream({ text: '华东😀 leads', toolCalls }));
    const onText = vi.fn();
    const reply = await ask(protocol, { onText });
    expect(server.requests).toMatchObject([
      { path: expected.path, body: { model: 'm', stream: true, ...expected.firstBody } },
    ]);
    expect(onText.mock.calls.flat()).toEqual(['华东😀 ', 'lead', 's']);
    expect(reply).toMatchObject({
      text: '华东😀 leads',
      toolCalls: toolCalls.map((call) => ({
        name: 'query',
        arguments: JSON.stringify(call.arguments),
      })),
      usage: { inputTokens: 100, cachedInputTokens: 60, outputTokens: 7 },
    });
  });

  test('tool results follow their calls', async () => {
    server.script(stream({ toolCalls }), answer);
    const reply = await ask(protocol);
    await ask(protocol, { messages: appendResults(reply) });
    expect(expected.getHistory(server.requests[1].body)).toMatchObject(
      expected.toolHistory(reply.toolCalls.map(({ id }) => id)),
    );
  });

  test('a follow-up question has the earlier turn', async () => {
    server.script(answer);
    await ask(protocol, {
      messages: [
        ...prompt,
        { role: 'assistant', content: '42' },
        { role: 'user', content: 'Why?' },
      ],
    });
    const turns = expected
      .getHistory(server.requests[0].body)
      .map(({ role, content }) => [role, content[0].text ?? content]);
    expect(turns).toEqual([
      ['assistant', '42'],
      ['user', 'Why?'],
    ]);
  });

  test('reasoning is streamed, survives the log, and returns only to its own model', async () => {
    server.script(stream({ reasoning: 'Sum it.', toolCalls }), answer, answer, answer);
    const onReasoning = vi.fn();
    const reply = await ask(protocol, { enableThinking: true, onReasoning });
    expect(onReasoning.mock.calls.flat().join('')).toBe('Sum it.');
    const logged = JSON.parse(JSON.stringify(reply));
    await ask(protocol, { messages: appendResults(reply) });
    await ask(protocol, { messages: appendResults(logged) });
    await ask(protocol, { messages: appendResults(logged), endpoint: { name: 'fallback' } });
    const [first, live, resumed, fallback] = server.requests.map(({ body }) => body);
    expect(first).toMatchObject(expected.thinking);
    expect(JSON.stringify(live)).toContain(expected.providerData);
    expect(resumed).toEqual(live);
    expect(JSON.stringify(fallback)).not.toMatch(/Sum it|c2lnbmVk/);
  });

  test.runIf(expected.signatureError)('a rejected signature is omitted', async () => {
    server.script(stream({ reasoning: 'Sum it.', toolCalls }), expected.signatureError, answer);
    const reply = await ask(protocol);
    await ask(protocol, { messages: appendResults(reply) });
    expect(expected.getHistory(server.requests[2].body)).toMatchObject(
      expected.toolHistory(reply.toolCalls.map(({ id }) => id)),
    );
  });

  test('cancellation closes the request, and counts the usage once', async () => {
    server.script({ chunks: partialChunks, hangAfter: 3 });
    const [controller, reason, onUsage] = [new AbortController(), new Error('cancelled'), vi.fn()];
    await expect(
      ask(protocol, { signal: controller.signal, onText: () => controller.abort(reason), onUsage }),
    ).rejects.toBe(reason);
    await waitUntil(() => expect(server.requests).toMatchObject([{ isClosed: true }]));
    expect(onUsage).toHaveBeenCalledOnce();
  });

  test('a response that is not streamed is accepted', async () => {
    server.script({ status: 200, body: expected.document });
    expect((await ask(protocol, { endpoint: { extraBody: { stream: false } } })).text).toBe(
      'Whole',
    );
  });

  test('the key and extra headers are sent, and nothing from the environment', async () => {
    server.script(answer, answer, reject(400, 'Bad team hidden-team, key sk-secret'));
    const sealedHeaders = JSON.stringify({ 'X-Team': 'hidden-team' });
    await ask(protocol, { endpoint: { sealedHeaders } });
    await ask(protocol, { endpoint: { sealedKey: undefined } });
    await expect(ask(protocol, { endpoint: { sealedHeaders } })).rejects.toThrow(
      'Bad team [key], key [key]',
    );
    expect(server.requests[0].headers).toMatchObject({
      authorization: 'Bearer sk-secret',
      'x-team': 'hidden-team',
    });
    expect(server.requests[1].headers.authorization).toBeUndefined();
    expect(JSON.stringify(server.requests)).not.toMatch(/ambient|unused/);
  });

  test('the address guard refuses loopback for a tenant, and redirects', async () => {
    server.script({ status: 307, headers: { location: server.url } });
    for (const trusted of [false, true]) {
      await expect(ask(protocol, { endpoint: { trusted } })).rejects.toMatchObject({
        code: 'address_refused',
      });
    }
    expect(server.requests).toHaveLength(1);
  });

  test.each([
    ['a closed socket', { chunks: partialChunks, cutAfter: 3 }],
    ['a stream without its end', { chunks: partialChunks }],
    [
      'an error in the stream',
      { chunks: [...partialChunks, encodeEvent(protocol, expected.streamError)] },
    ],
  ])('the text is withdrawn and requested again after %s', async (_name, failure) => {
    server.script(failure, answer);
    let shown = '';
    await ask(protocol, {
      onText: (delta) => {
        shown += delta;
      },
      onRestart: () => {
        shown = '';
      },
    });
    expect(shown).toBe('Done');
  });

  test.each([
    ['refused the API key', 1, reject(401, 'Invalid')],
    ['denied access', 1, reject(403, 'Forbidden')],
    ['no credit', 1, reject(429, '请充值。', { code: '1113' })],
    ['no credit', 1, reject(400, 'Your credit balance is too low.')],
    ["Check the model's name", 1, reject(404, 'model: m', { type: 'not_found_error' })],
    ['does not support tool calls', 1, reject(400, 'm does not support tools')],
    ['/v1', 1, { status: 404, body: '404 page not found' }],
    ['/v1', 1, { status: 200, body: '<!doctype html>' }],
    ['/v1', 1, { status: 200, body: { ok: true } }],
    ['output limit', 1, stream({ text: 'Half', stop: 'length' })],
    // Ollama has no content filter.
    ...(protocol === 'ollama' ? [] : [['content filter', 1, stream({ stop: 'filter' })]]),
    ['HTTP 503', 3, reject(503, 'Busy')],
    ['limiting the rate', 6, reject(429, 'Too many requests')],
  ])('an error says "%s" after %i requests', async (message, requestCount, reply) => {
    server.script(...Array(7).fill(reply));
    await expect(ask(protocol)).rejects.toThrow(message);
    expect(server.requests).toHaveLength(requestCount);
  });

  test('a context overflow and an empty reply have their own errors', async () => {
    server.script(
      expected.overflow,
      stream({ text: 'Half', stop: 'length' }),
      stream({ reasoning: 'Only this' }),
    );
    const overflow = await ask(protocol).catch((error) => error);
    expect(overflow).toBeInstanceOf(ContextOverflowError);
    expect(overflow).toMatchObject({
      code: 'model_failed',
      contextTokens: 8192,
      promptTokens: 9000,
    });
    await expect(ask(protocol, { endpoint: { contextTokens: 107 } })).rejects.toBeInstanceOf(
      ContextOverflowError,
    );
    await expect(ask(protocol)).rejects.toBeInstanceOf(EmptyReplyError);
  });

  test('packet boundaries change nothing, and a truncated stream is never a reply', async () => {
    const text = fc
      .string({ unit: fc.constantFrom('a', ' ', '\n', '"', '华', '😀') })
      .map((rest) => `A${rest}`);
    const request = new ChatRequest(
      { endpoint: createEndpoint(protocol), messages: [] },
      findProvider(new URL(server.url), ''),
    );
    const readPackets = (...packets) => {
      const { reader } = request.createReader({ onText: String, onReasoning: String });
      for (const packet of packets) reader.read(packet);
      return reader.finish().reply;
    };
    const property = fc.property(text, text, fc.nat(), (text, sql, offset) => {
      const chunks = encodeTurn(protocol, {
        text,
        reasoning: sql,
        toolCalls: [{ name: 'query', arguments: { sql } }],
      });
      // Anthropic's last event carries nothing.
      const body = chunks
        .filter((chunk) => !chunk.includes('message_stop'))
        .join('')
        .trimEnd();
      const index = offset % body.length;
      expect(readPackets(body.slice(0, index), body.slice(index))).toMatchObject({
        text,
        toolCalls: [{ arguments: JSON.stringify({ sql }) }],
      });
      expect(() => readPackets(body.slice(0, index))).toThrow();
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

test("the requests on the wire compile against the SDKs' types", async () => {
  const lines = [];
  for (const [protocol, { requestType }] of Object.entries(protocols)) {
    const turns = [
      { reasoning: 'Sum it.', text: 'Checking', toolCalls },
      { toolCalls },
      { text: 'Done' },
    ];
    server.script(...turns.map((turn) => ({ chunks: encodeTurn(protocol, turn) })));
    const endpoint = { extraBody: { max_tokens: 4000 } };
    const reply = await ask(protocol, { enableThinking: true });
    await ask(protocol, { enableThinking: true, messages: appendResults(reply), endpoint });
    await ask(protocol, { messages: appendResults(reply), endpoint: { name: 'fallback' } });
    lines.push(
      ...server.requests.map(({ body }) => `(${JSON.stringify(body)}) satisfies ${requestType};`),
    );
    const { body } = server.requests[0];
    lines.push(
      '// @ts-expect-error',
      `(${JSON.stringify({ ...body, unknownField: 1 })}) satisfies ${requestType};`,
    );
  }
  const directory = mkdtempSync(join(tmpdir(), 'tallybus-requests-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const nodeModules = join(import.meta.dirname, '../../../../node_modules');
  symlinkSync(nodeModules, join(directory, 'node_modules'));
  writeFileSync(join(directory, 'requests.ts'), lines.join('\n'));
  const flags = '--noEmit --strict --skipLibCheck --module preserve --lib esnext requests.ts'.split(
    ' ',
  );
  const { status, stdout } = spawnSync(join(nodeModules, '.bin/tsc'), flags, {
    cwd: directory,
    encoding: 'utf8',
  });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
