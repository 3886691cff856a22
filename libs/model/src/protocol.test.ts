import { encodeTurn } from '@tallybus/testing/protocol-events';
import { startProtocolServer } from '@tallybus/testing/protocol-server';
import { afterAll, describe, expect, test } from 'vitest';
import { chat } from './chat.ts';
import { embed } from './embeddings.ts';
import { listModels } from './list-models.ts';
import { upgradeLoggedReply } from './logged-reply.ts';
import { getContextTokens, selectProtocol } from './protocol.ts';
import { rerank } from './rerank.ts';

const server = await startProtocolServer();
afterAll(() => server.stop());

const { origin } = new URL(server.url);
const createCall = (fields) => ({
  endpoint: {
    name: 'm',
    url: server.url,
    providerCode: '',
    extraBody: {},
    trusted: true,
    ...fields,
  },
  openSecret: String,
  signal: new AbortController().signal,
});
const ask = (fields, options) =>
  chat({
    ...createCall(fields),
    messages: [{ role: 'user', content: 'Hi' }],
    enableThinking: false,
    ...options,
  });
const answer = (protocol) => ({ chunks: encodeTurn(protocol, { text: protocol }) });
const json = (body, status = 200) => ({ status, body });
const notFound = json('404 page not found', 404);
const getPaths = () => server.requests.map(({ path }) => path);

describe('protocol selection', () => {
  test.each([
    ['https://api.openai.com/v1', '', 'gpt-6-astra', 'responses'],
    ['https://api.openai.com/v1', '', 'o3', 'responses'],
    ['https://api.openai.com/v1', '', 'gpt-4.1', 'chat-completions'],
    ['https://a.openai.azure.com/openai/v1', '', 'gpt-5.5', 'responses'],
    [
      'https://a.openai.azure.com/openai/deployments/d?api-version=1',
      '',
      'gpt-5.5',
      'chat-completions',
    ],
    ['https://gateway.test/v1', 'openai', 'gpt-5.6-sol', 'responses'],
    ['https://gateway.test/v1', 'openai', 'claude-opus-5', 'chat-completions'],
    ['https://gateway.test/v1/responses', '', 'm', 'responses'],
    ['https://api.anthropic.com', 'openai', 'claude-opus-5', 'anthropic'],
    ['https://api.deepseek.com/anthropic', '', 'm', 'anthropic'],
    ['http://gpu.test:11434/v1/chat/completions', 'openai', 'qwen3', 'ollama'],
    ['https://gpu.test', 'ollama', 'qwen3', 'ollama'],
  ])('%s with code "%s" and model %s is %s', (url, providerCode, name, protocol) => {
    expect(selectProtocol({ url, providerCode, name })).toBe(protocol);
  });

  test('a model that requires Responses is switched to it, unless its protocol is set', async () => {
    const rejection = json(
      { error: { message: 'To use function tools, use /v1/responses.' } },
      400,
    );
    server.script(rejection, answer('responses'), answer('responses'), rejection);
    await ask({ name: 'deployment' });
    await ask({ name: 'deployment' });
    await expect(ask({ name: 'deployment', protocol: 'chat-completions' })).rejects.toThrow(
      'use /v1/responses',
    );
    expect(getPaths()).toEqual([
      '/v1/chat/completions',
      '/v1/responses',
      '/v1/responses',
      '/v1/chat/completions',
    ]);
  });

  test('a gateway without Responses gets Chat Completions, but Ollama never does', async () => {
    server.script(notFound, answer('chat-completions'), notFound);
    expect((await ask({ name: 'gpt-6-sol', providerCode: 'openai' })).text).toBe(
      'chat-completions',
    );
    await expect(ask({ providerCode: 'ollama' })).rejects.toThrow('Check the protocol');
  });

  const compatibleReply = {
    chunks: [
      {
        system_fingerprint: 'fp_ollama',
        choices: [{ delta: { content: 'compatible' }, finish_reason: 'stop' }],
      },
    ],
  };

  test('Ollama on another port is detected, and its first reply is discarded', async () => {
    server.script(compatibleReply, answer('ollama'));
    expect((await ask({ name: 'detected' })).text).toBe('ollama');
    expect(getContextTokens(createCall({ name: 'detected' }).endpoint)).toBe(16_384);
  });

  test("a gateway that only forwards Ollama's replies keeps Chat Completions", async () => {
    server.script(compatibleReply, notFound, compatibleReply, compatibleReply);
    await ask({ name: 'forwarded' });
    expect((await ask({ name: 'forwarded' })).text).toBe('compatible');
  });
});

describe('provider rules', () => {
  test('Ollama gets its options, and truncation cannot be enabled', async () => {
    server.script(json({ error: 'the input length exceeds the context length' }, 400));
    const extraBody = { temperature: 0, max_tokens: 9, truncate: true, options: { top_k: 5 } };
    await expect(
      ask({ providerCode: 'ollama', contextTokens: 4096, extraBody }),
    ).rejects.toMatchObject({ contextTokens: 4096 });
    expect(server.requests[0].body).toMatchObject({
      truncate: false,
      shift: false,
      options: { temperature: 0, num_predict: 9, top_k: 5, num_ctx: 4096 },
    });
  });

  test('Azure gets api-key and keeps the api-version', async () => {
    server.script(answer('chat-completions'), answer('responses'));
    const path = '/openai/deployments/d/chat/completions?api-version=2024-10-21';
    await ask({ url: origin + path, providerCode: 'azure', sealedKey: 'key' });
    await ask({ url: origin, providerCode: 'azure', name: 'gpt-5.5' });
    expect(server.requests).toMatchObject([
      { path, headers: { 'api-key': 'key' } },
      { path: '/openai/v1/responses' },
    ]);
  });

  test('Claude 4.5 gets a thinking budget, and a model that always thinks gets no switch', async () => {
    const rejection = json(
      { error: { message: '"thinking.type.disabled" is not supported for this model.' } },
      400,
    );
    server.script(answer('anthropic'), rejection, answer('anthropic'));
    await ask({ providerCode: 'anthropic', name: 'claude-haiku-4-5' }, { enableThinking: true });
    await ask({ providerCode: 'anthropic', name: 'claude-fable-5' });
    expect(server.requests.map(({ body }) => body.thinking)).toEqual([
      { type: 'enabled', budget_tokens: 8192 },
      { type: 'disabled' },
      undefined,
    ]);
  });

  test.each(['/compatible-mode/v1', '/compatible-api/v1/reranks'])(
    'Alibaba reranks at its own path, given %s',
    async (path) => {
      server.script(json({ results: [{ index: 0, relevance_score: 1 }] }));
      await rerank({ ...createCall({ url: origin + path }), query: 'q', documents: ['a'] });
      expect(getPaths()).toEqual(['/compatible-api/v1/reranks']);
    },
  );

  test("llama-server's embedding batch limit is named, and not retried", async () => {
    const message =
      'input (600 tokens) is too large to process. increase the physical batch size (current batch size: 512)';
    server.script(json({ error: { code: 500, message } }, 500));
    await expect(embed({ ...createCall(), texts: ['a'] })).rejects.toThrow('--ubatch-size');
  });

  test("Gemini gets a placeholder signature on another model's call", async () => {
    server.script(answer('chat-completions'));
    const messages = [
      { role: 'assistant', content: '', toolCalls: [{ id: 'a', name: 'query', arguments: '{}' }] },
    ];
    await ask({ providerCode: 'gemini' }, { messages });
    expect(server.requests[0].body.messages[0].tool_calls[0].extra_content).toEqual({
      google: { thought_signature: 'skip_thought_signature_validator' },
    });
  });

  test('a reply that release 0.1.0 logged is sent back unchanged', async () => {
    const call = { id: 'a', name: 'query', arguments: '{}' };
    const tool_calls = [
      {
        id: 'a',
        type: 'function',
        function: { name: 'query', arguments: '{}' },
        extra_content: { signature: 's' },
      },
    ];
    const message = { role: 'assistant', content: '', reasoning_content: 'why', tool_calls };
    const logged = {
      text: '',
      toolCalls: [call],
      message,
      usage: { inputTokens: 1, outputTokens: 1 },
    };
    server.script(answer('chat-completions'));
    await ask({}, { messages: [upgradeLoggedReply(logged, createCall().endpoint).message] });
    expect(server.requests[0].body.messages).toEqual([message]);
  });
});

describe('listModels', () => {
  test.each([
    ['chat-completions', { max_model_len: 8192 }, 8192],
    ['chat-completions', { meta: { n_ctx: 4096, n_ctx_train: 32_768 } }, 4096],
    ['responses', { context_length: null }, undefined],
    ['anthropic', { max_input_tokens: 200_000, max_tokens: 64_000 }, 200_000],
  ])('%s with %j has the limit %s', async (protocol, fields, contextTokens) => {
    server.script(json({ data: [{ id: 'a', ...fields }] }));
    expect(await listModels(createCall({ protocol }))).toEqual([{ name: 'a', contextTokens }]);
    expect(getPaths()[0]).toMatch(/^\/v1\/models/);
  });

  test("Ollama's limit is the window that a request gets", async () => {
    const model_info = { 'general.architecture': 'qwen3', 'qwen3.context_length': 262_144 };
    server.script(json({ models: [{ name: 'a' }, { name: 'b' }] }), notFound, json({ model_info }));
    expect(await listModels(createCall({ protocol: 'ollama' }))).toEqual([
      { name: 'a' },
      { name: 'b', contextTokens: 16_384, maxContextTokens: 262_144 },
    ]);
    expect(getPaths()).toEqual(['/api/tags', '/api/show', '/api/show']);
  });
});
