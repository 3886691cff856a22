import { trace } from '@opentelemetry/api';
import { type ScriptedModel, startScriptedModel } from '@tallybus/testing/scripted-model';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { chat } from './chat.ts';

vi.stubEnv('TALLYBUS_MODEL_IDLE_SECONDS', '2');
vi.stubEnv('OPENAI_API_KEY', 'ambient');
vi.stubEnv('OPENAI_ORG_ID', 'ambient');

const key = 'sk-secret-123';
const tools = [{ name: 'query', description: 'Runs SQL', parameters: { type: 'object' } }];
const delta = (fields, finish_reason = null) => ({ choices: [{ delta: fields, finish_reason }] });
const refusal = (status, message, headers = { 'retry-after': '0' }) => ({
  status,
  headers,
  body: { error: { message } },
});

let model: ScriptedModel;
let shown: { text: string; reasoning: string; restarts: number };
beforeEach(async () => {
  model = await startScriptedModel();
  shown = { text: '', reasoning: '', restarts: 0 };
});
afterEach(() => model.stop());

function ask({ endpoint = {}, ...options } = {}) {
  return chat({
    endpoint: {
      name: 'm',
      url: model.url,
      providerCode: '',
      sealedKey: 'sealed',
      extraBody: {},
      trusted: true,
      ...endpoint,
    },
    openSecret: () => key,
    messages: [{ role: 'user', content: 'private question' }],
    enableThinking: false,
    signal: new AbortController().signal,
    onText: (text) => {
      shown.text += text;
    },
    onReasoning: (text) => {
      shown.reasoning += text;
    },
    onRestart: () => {
      shown = { text: '', reasoning: '', restarts: shown.restarts + 1 };
    },
    ...options,
  });
}

describe('replies', () => {
  test('streams reasoning, text and tool calls into plain JSON', async () => {
    model.script([
      {
        reasoning: 'hm',
        text: '华东😀 leads',
        toolCalls: [{ name: 'query', arguments: { x: 1 } }],
      },
    ]);
    const reply = await ask({ tools });
    expect(shown).toEqual({ text: '华东😀 leads', reasoning: 'hm', restarts: 0 });
    expect(reply.toolCalls).toEqual([
      { id: expect.any(String), name: 'query', arguments: '{"x":1}' },
    ]);
    expect(reply.usage.outputTokens).toBe(7);
    expect(JSON.parse(JSON.stringify(reply))).toStrictEqual(reply);
    expect(model.requests[0].tools).toEqual([{ type: 'function', function: tools[0] }]);
  });

  test('sends back reasoning and a signature from a call with no index that ends in stop', async () => {
    const extra_content = { google: { thought_signature: 'c2ln' } };
    const call = {
      id: 'a',
      type: 'function',
      function: { name: 'query', arguments: '{}' },
      extra_content,
    };
    model.script([
      { chunks: [delta({ reasoning_content: 'why' }), delta({ tool_calls: [call] }, 'stop')] },
      { text: 'ok' },
    ]);
    const replayed = JSON.parse(JSON.stringify(await ask()));
    await ask({ messages: [replayed.message] });
    expect(model.requests[1].messages).toEqual([
      { role: 'assistant', content: '', reasoning_content: 'why', tool_calls: [call] },
    ]);
  });

  test('parts think tags that are split across chunks', async () => {
    const chunks = ['<thi', 'nk>hm</th', 'ink>42'].map((content) => delta({ content }));
    model.script([{ chunks: [...chunks, 'data: [DONE]\n\n'] }]);
    expect((await ask()).text).toBe('42');
    expect(shown).toMatchObject({ reasoning: 'hm', text: '42' });
  });

  test('reads plain JSON in answer to a stream request, counting hidden thinking', async () => {
    const usage = { prompt_tokens: 5, completion_tokens: 1, total_tokens: 16 };
    model.script([
      { status: 200, body: { choices: [{ message: { content: 'hi', reasoning: 'r' } }], usage } },
    ]);
    expect((await ask()).usage).toEqual({ inputTokens: 5, outputTokens: 11, cachedInputTokens: 0 });
    expect(shown).toMatchObject({ text: 'hi', reasoning: 'r' });
  });

  test('keeps characters whose bytes arrive apart', async () => {
    const bytes = Buffer.from(`data: ${JSON.stringify(delta({ content: '华😀' }, 'stop'))}\n\n`);
    model.script([{ chunks: [...bytes].map((byte) => Uint8Array.of(byte)) }]);
    expect((await ask()).text).toBe('华😀');
  });

  test('does not wait for a connection that stays open after the end', async () => {
    model.script([{ chunks: [delta({ content: 'hi' }), 'data: [DONE]\n\n'], hangAfter: 2 }]);
    expect((await ask()).text).toBe('hi');
    expect(model.requests).toHaveLength(1);
  });

  test('keeps broken arguments for repair, but out of the history', async () => {
    model.script([{ toolCalls: [{ name: 'query', arguments: '{"sql": ' }] }, { text: 'ok' }]);
    const { toolCalls, message } = await ask();
    expect(toolCalls[0].arguments).toBe('{"sql": ');
    await ask({ messages: [message] });
    expect(model.requests[1].messages[0].tool_calls[0].function.arguments).toBe('{}');
  });
});

describe('requests', () => {
  test.each([
    [{}, false, {}],
    [{ providerCode: 'openai' }, true, { enable_thinking: true }],
    [{ providerCode: 'deepseek' }, false, { thinking: { type: 'disabled' } }],
    [{ providerCode: 'qianwen' }, false, { enable_thinking: false }],
    [{ providerCode: 'ollama', protocol: 'chat-completions' }, false, { reasoning_effort: 'none' }],
    [
      { providerCode: 'vllm' },
      true,
      { chat_template_kwargs: { enable_thinking: true, thinking: true } },
    ],
    [{ extraBody: { enable_thinking: false, model: 'other' } }, true, { enable_thinking: false }],
  ])('%j with thinking %s adds %j', async (endpoint, enableThinking, added) => {
    model.script([{ text: 'ok' }]);
    await ask({ endpoint, enableThinking, tools: [], messages: [] });
    expect(model.requests).toEqual([
      { model: 'm', messages: [], stream: true, stream_options: { include_usage: true }, ...added },
    ]);
  });

  test('gives DeepSeek the reasoning field on stored turns too', async () => {
    model.script([{ text: 'ok' }]);
    const messages = [{ role: 'assistant', content: 'earlier' }];
    await ask({ endpoint: { providerCode: 'deepseek' }, enableThinking: true, messages });
    expect(model.requests[0].messages[0].reasoning_content).toBe(' ');
  });

  test('learns which optional fields an endpoint refuses or demands', async () => {
    model.script((request) => {
      if (request.stream_options)
        return refusal(422, 'stream_options: extra inputs are not permitted');
      return request.reasoning_effort === 'none'
        ? { text: 'ok' }
        : refusal(400, "To use tools, set reasoning_effort to 'none'.");
    });
    await ask();
    await ask();
    expect(model.requests).toHaveLength(4);
  });

  test('sends its own key and nothing from the environment', async () => {
    model.script(() => ({ text: 'ok' }));
    await ask({ endpoint: { url: `${model.url}/chat/completions` } });
    await ask({ endpoint: { url: `${model.url}/`, sealedKey: undefined } });
    expect(model.headers.map((headers) => headers.authorization)).toEqual([
      `Bearer ${key}`,
      undefined,
    ]);
    expect(JSON.stringify(model.headers)).not.toContain('ambient');
  });

  test('records usage in a span, and no text', async () => {
    const span = { setAttributes: vi.fn(), end: vi.fn() };
    const startActiveSpan = vi.fn((_name, _options, work) => work(span));
    trace.setGlobalTracerProvider({ getTracer: () => ({ startActiveSpan }) });
    onTestFinished(() => trace.disable());
    model.script([{ text: 'private answer' }]);
    await ask();
    expect(startActiveSpan.mock.calls[0][0]).toBe('chat m');
    expect(span.setAttributes.mock.calls[0][0]).toMatchObject({ 'gen_ai.usage.output_tokens': 4 });
    expect(JSON.stringify([startActiveSpan.mock.calls, span.setAttributes.mock.calls])).not.toMatch(
      /private|secret/,
    );
  });
});

describe('retries', () => {
  const partial = delta({ content: 'wrong' });
  test.each([
    ['a closed socket', { text: 'wrong answer', cutAfter: 2 }],
    ['an end without a finish reason', { chunks: [partial] }],
    ['half an event', { chunks: [partial, 'data: {"choi'] }],
    ['an error in the stream', { chunks: [partial, { error: { message: 'overloaded' } }] }],
    ['a stall', { text: 'wrong answer', hangAfter: 1 }],
  ])(
    'withdraws the text after %s',
    async (_name, broken) => {
      model.script([broken, { text: 'right' }]);
      expect((await ask()).text).toBe('right');
      expect(shown).toMatchObject({ text: 'right', restarts: 1 });
    },
    15_000,
  );

  test('never takes a cut stream for an answer', async () => {
    model.script(() => ({ text: 'wrong answer', cutAfter: 1 }));
    await expect(ask()).rejects.toThrow('before its reply was complete');
    expect(model.requests).toHaveLength(3);
  });

  test('retries a rate limit without withdrawing anything', async () => {
    model.script([refusal(429, 'slow down'), refusal(503, 'busy'), { text: 'ok' }]);
    await ask();
    expect(shown).toMatchObject({ text: 'ok', restarts: 0 });
  });

  test('passes on a Retry-After that is too long to wait for', async () => {
    model.script([refusal(429, 'slow down', { 'retry-after': '600' })]);
    await expect(ask()).rejects.toMatchObject({ code: 'model_failed', retryAfterSeconds: 600 });
  });

  test('waits as Retry-After asks, until it is aborted', async () => {
    model.script([refusal(429, 'slow down', { 'retry-after': '30' }), { text: 'too early' }]);
    const signal = AbortSignal.timeout(600);
    expect(await ask({ signal }).catch((error) => error)).toBe(signal.reason);
  });

  test('aborting closes the request and rejects with the reason', async () => {
    model.script([{ text: 'endless', hangAfter: 1 }]);
    const controller = new AbortController();
    const reason = new Error('cancelled');
    await expect(
      ask({ signal: controller.signal, onText: () => controller.abort(reason) }),
    ).rejects.toBe(reason);
    await vi.waitFor(() => expect(model.abortedRequests).toHaveLength(1));
  });

  test("does not retry a listener's own error", async () => {
    model.script([{ text: 'hi' }]);
    const error = new Error('superseded');
    await expect(
      ask({
        onText: () => {
          throw error;
        },
      }),
    ).rejects.toBe(error);
  });
});

describe('failures', () => {
  test.each([
    [refusal(401, `Incorrect API key provided: ${key}`), 'refused the API key'],
    [{ status: 400, body: [{ error: { message: 'API key not valid.' } }] }, 'refused the API key'],
    [refusal(400, `Bad header ${key}`), 'Bad header [key]'],
    [refusal(404, 'model "m" not found, try pulling it first'), "Check the model's name"],
    [refusal(400, "This model's maximum context length is 4096 tokens."), 'larger context'],
    [{ status: 429, body: { error: { code: 'insufficient_quota' } } }, 'no credit'],
    [{ status: 200, body: '<!doctype html>' }, '/v1'],
    [{ status: 200, body: 'running' }, '/v1'],
    [{ text: 'half', finishReason: 'length' }, 'output limit'],
    [{ finishReason: 'content_filter' }, 'content filter'],
    [{ reasoning: 'only thought', text: '\n' }, 'empty reply'],
  ])('%j says "%s"', async (reply, advice) => {
    model.script([reply]);
    const error = await ask().catch((failure) => failure);
    expect(error).toMatchObject({ code: 'model_failed', message: expect.stringContaining(advice) });
    expect(error.message).not.toContain(key);
    expect(model.requests).toHaveLength(1);
  });

  test.each([
    'library/gemma:2b does not support tools',
    '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
    'Function calling is not enabled for this model',
    "Unsupported parameter: 'tools' is not supported with this model.",
  ])('knows a model without tools by: %s', async (message) => {
    model.script([refusal(400, message)]);
    await expect(ask({ tools })).rejects.toMatchObject({ code: 'model_lacks_tools' });
  });

  test('names a URL without /v1, and a server that is down', async () => {
    await expect(ask({ endpoint: { url: model.url.replace('/v1', '') } })).rejects.toThrow('/v1');
    await model.stop();
    await expect(ask()).rejects.toThrow('refused the connection');
  });

  test('refuses loopback for an untrusted model, and any redirect', async () => {
    await expect(ask({ endpoint: { trusted: false } })).rejects.toMatchObject({
      code: 'address_refused',
    });
    expect(model.requests).toEqual([]);
    model.script([{ status: 307, headers: { location: `${model.url}/chat/completions` } }]);
    await expect(ask()).rejects.toMatchObject({ code: 'address_refused' });
    expect(model.requests).toHaveLength(1);
  });
});

describe('usage', () => {
  test('a cut attempt is estimated, a refused one is not counted, and a whole one is reported', async () => {
    model.script([
      refusal(429, 'Slow down'),
      { text: 'One two three', cutAfter: 3 },
      { text: 'Whole.' },
    ]);
    const onUsage = vi.fn();
    const reply = await ask({ onUsage });
    const [[cut], ...others] = onUsage.mock.calls;
    expect(Math.min(cut.inputTokens, cut.outputTokens)).toBeGreaterThan(0);
    expect(others).toEqual([[reply.usage]]);
  });

  test('a stopped reply is counted once', async () => {
    model.script([{ text: 'One two three', hangAfter: 3 }]);
    const [controller, onUsage] = [new AbortController(), vi.fn()];
    const onText = () => controller.abort(new Error('stopped'));
    await expect(ask({ onUsage, onText, signal: controller.signal })).rejects.toThrow('stopped');
    expect(onUsage).toHaveBeenCalledOnce();
    expect(onUsage.mock.calls[0][0].outputTokens).toBeGreaterThan(0);
  });
});
