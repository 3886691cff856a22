// CPU that a client spends on one streamed chat call. The endpoint runs in another process.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { chat } from '@tallybus/model/chat';
import { startScriptedModel } from '@tallybus/testing/scripted-model';
import { createParser } from 'eventsource-parser';
import OpenAI from 'openai';

type Client = (model: string) => Promise<string>;

const concurrency = 32;
const rounds = 3;
const messages = [{ role: 'user' as const, content: 'word '.repeat(1000) }];
const cases = [
  { name: 'instant', tokens: 1, batches: 20 },
  { name: 'instant', tokens: 80, batches: 10 },
  { name: 'paced', tokens: 80, batches: 1 },
];

async function serve(): Promise<void> {
  const { url } = await startScriptedModel(
    ({ model }) => {
      const [name, tokens] = model.split(' ');
      const pace = name === 'paced' ? { firstTokenMs: 0, tokensPerSecond: 80 } : undefined;
      return { text: 'word'.repeat(Number(tokens)), pace };
    },
    { record: false },
  );
  process.on('disconnect', () => process.exit()).send?.(url);
}

/** The floor: it parses events, but checks, retries and cancels nothing. */
function bareCall(url: string, model: string): Promise<string> {
  let text = '';
  const parser = createParser({
    onEvent({ data }) {
      if (data !== '[DONE]') text += JSON.parse(data).choices[0]?.delta.content ?? '';
    },
  });
  return new Promise((resolve, reject) => {
    request(`${url}/chat/completions`, { method: 'POST' }, (response) => {
      response
        .setEncoding('utf8')
        .on('data', parser.feed)
        .on('end', () => resolve(text));
    })
      .on('error', reject)
      .end(JSON.stringify({ model, messages, stream: true }));
  });
}

function createClients(url: string): Record<string, Client> {
  const openai = new OpenAI({ baseURL: url, apiKey: 'key' });
  return {
    'node:http': (model) => bareCall(url, model),
    async tallybus(name) {
      const reply = await chat({
        endpoint: { name, url, providerCode: '', sealedKey: 'key', extraBody: {}, trusted: true },
        openSecret: String,
        messages,
        enableThinking: false,
        signal: new AbortController().signal,
      });
      return reply.text;
    },
    async openai(model) {
      const { signal } = new AbortController();
      const stream = await openai.chat.completions.create(
        { model, messages, stream: true },
        { signal },
      );
      let text = '';
      for await (const chunk of stream) text += chunk.choices[0]?.delta.content ?? '';
      return text;
    },
  };
}

async function cpuMsPerCall(
  client: Client,
  { name, tokens, batches }: (typeof cases)[number],
): Promise<number> {
  const before = process.cpuUsage();
  for (let batch = 0; batch < batches; batch++) {
    const calls = Array.from({ length: concurrency }, () => client(`${name} ${tokens}`));
    const texts = await Promise.all(calls);
    if (texts.some((text) => text !== 'word'.repeat(tokens))) throw new Error('A reply is wrong.');
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / (batches * concurrency);
}

async function measure(): Promise<void> {
  const endpoint = fork(process.argv[1] ?? '', ['serve']);
  const [url] = await once(endpoint, 'message');
  const clients = Object.entries(createClients(url));
  for (const one of cases) {
    const results = clients.map(([label, client]) => ({ label, client, samples: [] as number[] }));
    // Clients take turns, so that they share any other load. The first round only warms up.
    for (let round = 0; round <= rounds; round++) {
      for (const { client, samples } of results) samples.push(await cpuMsPerCall(client, one));
    }
    for (const { label, samples } of results) {
      const median = samples.slice(1).sort((a, b) => a - b)[Math.floor(rounds / 2)];
      console.log(`${one.tokens} tokens, ${one.name}, ${label}: ${median?.toFixed(2)} ms`);
    }
  }
  endpoint.disconnect();
}

void (process.argv[2] === 'serve' ? serve() : measure());
