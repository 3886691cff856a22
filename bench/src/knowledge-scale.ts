// Ingestion time, and hybrid search against a plain scan, through the public API.
// Arguments: DOCS.jsonl ({text}) QUERIES.jsonl ({question}) [CHUNKS]
// Chunks are passages of the corpus. Vectors are uniformly random: they have no clusters for an
// index to exploit, and their nearest neighbours are as close to each other as they can be.
import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { startTestStack } from '@tallybus/cli/test-stack';
import setUp from '@tallybus/testing/global-set-up';
import { KnowledgeApi } from '@tallybus/testing/knowledge-api';
import { startScriptedModel } from '@tallybus/testing/scripted-model';
import { familyCpu } from './family-cpu.ts';
import { readJsonLines } from './json-lines.ts';

const [docsPath = '', queriesPath = '', size = '100000'] = process.argv.slice(2);
const [chunks, dimensions, perFile, stages] = [Number(size), 384, 1000, 4];
const words = readJsonLines<{ text: string }>(docsPath).flatMap(({ text }) => text.split(' '));
const questions = readJsonLines<{ question: string }>(queriesPath)
  .slice(0, 100)
  .map(({ question }) => question);

const vectors = new Float32Array((chunks + questions.length) * dimensions);
const vectorAt = (at: number): Float32Array =>
  vectors.subarray(at * dimensions, (at + 1) * dimensions);
for (let at = 0; at < chunks + questions.length; at++) {
  const vector = vectorAt(at).map(() => Math.random() - 0.5);
  const length = Math.hypot(...vector);
  vectorAt(at).set(vector.map((value) => value / length));
}

/** A chunk starts with its number. A question's vector lies after those of the chunks. */
function getNumber(text: string): number {
  return text.startsWith('#')
    ? Number.parseInt(text.slice(1), 10)
    : chunks + questions.indexOf(text);
}

function fileFrom(first: number): string {
  const passages = Array.from({ length: perFile }, (_, at) => {
    const start = Math.floor(Math.random() * (words.length - 80));
    return `#${first + at} ${words.slice(start, start + 80).join(' ')}`.slice(0, 1000);
  });
  return passages.join('@@');
}

/** On arguments alone: reading the module's variables in this loop would slow the scan threefold. */
function dot(query: Float32Array, all: Float32Array, offset: number): number {
  let sum = 0;
  for (let i = 0; i < query.length; i++) sum += (query[i] as number) * (all[offset + i] as number);
  return sum;
}

/** The ten nearest, by one pass over 32-bit floats in memory and with no sort of the rest. */
function plainScan(query: Float32Array): number[] {
  let best: { at: number; score: number }[] = [];
  let least = Number.NEGATIVE_INFINITY;
  for (let at = 0; at < chunks; at++) {
    const score = dot(query, vectors, at * dimensions);
    if (score <= least) continue;
    best = [...best, { at, score }].sort((a, b) => b.score - a.score).slice(0, 10);
    least = best[9]?.score ?? least;
  }
  return best.map(({ at }) => at);
}

async function timed<Value>(times: number[], work: () => Value): Promise<Awaited<Value>> {
  const start = performance.now();
  const value = await work();
  times.push(performance.now() - start);
  return value;
}

function summary(times: number[]): Record<string, number> {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number): number =>
    Number(sorted[Math.floor(share * times.length)]?.toFixed(1));
  return { 'p10 ms': at(0.1), 'median ms': at(0.5), 'p90 ms': at(0.9) };
}

async function ingest(base: KnowledgeApi): Promise<void> {
  const times: number[] = [];
  for (let stage = 0; stage < stages; stage++) {
    const [from, to] = [(stage * chunks) / stages, ((stage + 1) * chunks) / stages];
    const before = process.cpuUsage();
    await timed(times, async () => {
      for (let at = from; at < to; at += perFile) await base.upload(`${at}.txt`, fileFrom(at));
      await base.settled(500);
      while ((await base.search(`#${to - 1}`, { enableHybrid: false, topK: 1 })).length === 0);
    });
    const { user, system } = process.cpuUsage(before);
    const cost = `${Math.round(times[stage] ?? 0)} ms, ${Math.round((user + system) / 1000)} ms of CPU here`;
    console.log(`chunks ${from} to ${to}: searchable after ${cost}; load: ${loadavg()[0]}`);
  }
}

/** The small base shows what a query costs whatever the index: its hops and its embedding. */
async function compare(base: KnowledgeApi, small: KnowledgeApi): Promise<void> {
  const [scans, scanCpu]: [number[], number[]] = [[], []];
  const [searches, smallSearches]: [number[], number[]] = [[], []];
  let found = 0;
  for (const question of questions) {
    const before = process.cpuUsage();
    const exact = await timed(scans, () => plainScan(vectorAt(getNumber(question))));
    scanCpu.push(process.cpuUsage(before).user / 1000);
    await timed(searches, () => base.search(question, { threshold: -1 }));
    await timed(smallSearches, () => small.search(question, { threshold: -1 }));
    // With all the weight on the vectors, the right answer of a hybrid query is the scan's.
    const passages = await base.search(question, { threshold: -1, hybridAlpha: 1 });
    found += passages.filter(({ content }) => exact.includes(getNumber(content))).length;
  }
  console.table({
    'plain scan': summary(scans),
    'plain scan, CPU alone': summary(scanCpu),
    'hybrid query over HTTP': summary(searches),
    [`the same, of ${perFile} chunks`]: summary(smallSearches),
  });
  console.log(`recall@10: ${found / (10 * questions.length)}; load: ${loadavg()[0]}`);
}

/** Unlike the time that a query takes, this hardly depends on what else the machine is doing. */
async function cpuPerQuery(base: KnowledgeApi): Promise<Record<string, number>> {
  const before = new Map(familyCpu());
  for (const question of questions) await base.search(question, { threshold: -1 });
  return Object.fromEntries(
    familyCpu().map(([name, ms]) => [name, (ms - (before.get(name) ?? 0)) / questions.length]),
  );
}

const embed = (texts: string[]): Float32Array[] => texts.map((text) => vectorAt(getNumber(text)));
const model = await startScriptedModel([], { record: false, embed });
const tearDown = await setUp();
const stack = await startTestStack();
try {
  const endpoint = { modelName: 'random', category: 'vector', providerCode: 'openai' };
  await stack.client.call('POST', '/system/model', { ...endpoint, apiHost: model.url });
  const fields = { embeddingModel: 'random', separator: '@@' };
  const base = await KnowledgeApi.create(stack.client, fields);
  const small = await KnowledgeApi.create(stack.client, fields);
  await small.upload('small.txt', fileFrom(0));
  await ingest(base);
  // The index merges its newest entries in the background.
  for (const pauseMs of [20_000, 20_000, 20_000]) {
    await sleep(pauseMs);
    console.log(`after a pause of ${pauseMs} ms`);
    await compare(base, small);
    console.log('ms of CPU for a query');
    console.table({ [chunks]: await cpuPerQuery(base), [perFile]: await cpuPerQuery(small) });
  }
} finally {
  await Promise.all([stack.stop(), model.stop()]);
  await tearDown();
}
