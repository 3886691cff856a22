import { startScriptedModel } from '@tallybus/testing/scripted-model';
import { afterAll, expect, test } from 'vitest';
import { embed } from './embeddings.ts';
import { rerank } from './rerank.ts';

const model = await startScriptedModel();
afterAll(() => model.stop());

const call = {
  endpoint: { name: 'm', url: model.url, providerCode: '', extraBody: {}, trusted: true },
  openSecret: String,
  signal: new AbortController().signal,
};
const answer = (...data) => ({ status: 200, body: { data } });

test('embeds in batches and keeps the order', async () => {
  model.embed = (texts) => texts.map((text) => [Number(text), 0.1]);
  const texts = Array.from({ length: 70 }, (_, index) => String(index));
  expect(await embed({ ...call, texts })).toEqual(
    texts.map((text) => Float32Array.of(Number(text), 0.1)),
  );
  expect(model.embeddingRequests.map(({ input }) => input.length)).toEqual([32, 32, 6]);
});

test('takes floats, out of order, from an endpoint that ignores base64', async () => {
  model.embed = () => answer({ index: 1, embedding: [3, 4] }, { embedding: [0.1, -2] });
  expect(await embed({ ...call, texts: ['a', 'b'] })).toEqual([
    Float32Array.of(0.1, -2),
    Float32Array.of(3, 4),
  ]);
});

test('stops asking for base64 where that is refused', async () => {
  model.embed = (_texts, request) =>
    request.encoding_format
      ? { status: 400, body: { error: 'encoding_format must be float' } }
      : [[1]];
  expect(await embed({ ...call, texts: ['a'] })).toEqual([Float32Array.of(1)]);
});

test.each([
  [
    [
      [1, 2],
      [0, 0],
    ],
    'zero',
  ],
  [
    [
      [1, 2],
      [1, Number.NaN],
    ],
    'not finite',
  ],
  [
    [
      [1, 2, 3],
      [1, 2, 3],
    ],
    '3 dimensions instead of 2',
  ],
  [[[1, 2]], 'one vector for each text'],
  [
    answer({ index: 1, embedding: [1, 2] }, { index: 1, embedding: [1, 2] }),
    'one vector for each text',
  ],
])('refuses %j', async (reply, reason) => {
  model.embed = () => reply;
  await expect(embed({ ...call, texts: ['a', 'b'], dimensions: 2 })).rejects.toThrow(reason);
});

test('reranks best first, and only what it was given', async () => {
  const request = { ...call, query: 'q', documents: ['a', 'b', 'c'], top: 2 };
  model.rerank = () => [0.1, 0.9, 0.5];
  expect(await rerank(request)).toEqual([
    { index: 1, score: 0.9 },
    { index: 2, score: 0.5 },
  ]);
  model.rerank = () => [1, 2, 3, 4];
  await expect(rerank(request)).rejects.toThrow('not given');
});
