import { once } from 'node:events';
import { ingestionQueue, searchKnowledge } from '@tallybus/contracts/knowledge';
import { getDocx, getPdf } from '@tallybus/rag/documents/test-files';
import { republishStranded } from '@tallybus/rag/ingestion/stranded-documents';
import { indexLargeBases } from '@tallybus/rag/search/follow-changes';
import { Indexes } from '@tallybus/rag/search/indexes';
import { search } from '@tallybus/rag/search/search';
import { toVector } from '@tallybus/rag/vector-bytes';
import { knowledgeChunks, knowledgeDocuments } from '@tallybus/store/tables/knowledge';
import { KnowledgeApi } from '@tallybus/testing/knowledge-api';
import { waitUntil } from '@tallybus/testing/wait-until';
import { eq } from 'drizzle-orm';
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';

const stack = await startDemoStack({ TALLYBUS_PARSE_MEMORY_MB: '250' });
const { client, model, ask, store } = stack;
afterAll(() => stack.stop());

for (const [modelName, category] of [
  ['topics', 'vector'],
  ['mirrored', 'vector'],
  ['judge', 'rerank'],
]) {
  await client.call('POST', '/system/model', { modelName, category, apiHost: model.url });
}
const reader = await stack.addUser('reader');

const refunds = 'Refunds take five days.';
const shipping = 'Shipping is free for members.';
const down = () => ({ status: 400, body: { error: { message: 'out of order' } } });
const contents = (passages) => passages.map(({ content }) => content);

/** The two models put the same topics on opposite axes, so mixed vectors give the wrong chunk. */
function byTopic(texts, request) {
  const topics = [/refund|money back/i, /shipping|postage/i];
  const axes = request.model === 'mirrored' ? topics.toReversed() : topics;
  return texts.map((text) => [...axes.map((topic) => Number(topic.test(text))), 0.1]);
}
beforeEach(() => {
  model.embed = byTopic;
});

function holdEmbeddingOf(...held) {
  const gate = new EventTarget();
  const opened = once(gate, 'open');
  model.embed = async (texts, request) => {
    if (texts.some((text) => held.includes(text))) await opened;
    return byTopic(texts, request);
  };
  return () => gate.dispatchEvent(new Event('open'));
}

async function getBase(texts, fields = {}) {
  const base = await KnowledgeApi.create(client, fields);
  const ids = [];
  for (const [at, text] of texts.entries()) ids.push(await base.upload(`${at}.txt`, text));
  await base.settled();
  return Object.assign(base, { ids });
}

async function getRows(path) {
  return (await client.call('GET', path)).rows;
}

/** Has indexes of its own, which start empty and are told of no change. */
async function deafReplica() {
  const stopper = new AbortController();
  const jobs = await stack.bus.openQueue(ingestionQueue);
  const rag = { ...stack, jobs, stopping: stopper.signal };
  const indexes = new Indexes(rag, 8);
  onTestFinished(() => {
    stopper.abort();
    return indexes.stop();
  });
  const identity = { tenantId: '000000', userId: stack.adminId };
  async function find(base, query) {
    const request = searchKnowledge.request.parse({ identity, knowledgeId: base.id, query });
    return contents((await search(rag, indexes, { ...request, signal: rag.stopping })).passages);
  }
  return { rag, indexes, find };
}

describe('documents', () => {
  test('wait until they are parsed, and are then found with their page or section', async () => {
    const base = await KnowledgeApi.create(client);
    const id = await base.upload('Terms.PDF', getPdf(['Preface.'], [refunds]), false);
    await base.upload('口径.md', '# 销售\n## 地区\n华东包括上海和江苏。');
    expect(await base.settled()).toMatchObject([{ status: 0, type: 'pdf' }, { status: 2 }]);
    expect(await base.search('refund')).toEqual([]);

    await client.call('POST', `/system/attach/parse/${id}`);
    expect((await base.settled())[0]).toMatchObject({ status: 2, progress: 100, fragmentCount: 2 });
    expect(await base.search('How long is a refund?')).toMatchObject([
      { docId: id, idx: 1, content: refunds, sourceName: 'Terms.PDF', page: 2 },
    ]);
    expect(await base.search('上海属于哪个地区')).toMatchObject([
      { sourceName: '口径.md', section: '销售 › 地区' },
    ]);
  });

  test('show their progress while they are embedded', async () => {
    const base = await KnowledgeApi.create(client, { embeddingModel: 'topics', separator: '@' });
    const release = holdEmbeddingOf('last');
    const id = await base.upload('long.txt', `${'part@'.repeat(255)}last`);
    await waitUntil(async () => {
      const document = await client.call('GET', `/system/attach/${id}`);
      expect(document).toMatchObject({ status: 1, progress: 52 });
    });
    release();
    expect(await base.settled()).toMatchObject([{ status: 2, progress: 100, fragmentCount: 256 }]);
  });

  test('that cannot be read fail with their reason, and searches go on meanwhile', async () => {
    const base = await getBase([refunds]);
    await base.upload('scan.pdf', getPdf([]));
    await base.upload('packed.docx', await getDocx('<w:p/>'.repeat(2_000_000)));
    expect(contents(await base.search('refund'))).toEqual([refunds]);
    expect((await base.settled()).slice(1)).toMatchObject([
      { status: 3, failureReason: expect.stringContaining('no extractable text') },
      { status: 3, failureReason: expect.stringContaining('more than 250 MB') },
    ]);
  });

  test('are refused when too large, empty or already there', async () => {
    const base = await getBase([refunds]);
    const tooLarge = new Uint8Array(10 * 1024 * 1024 + 1);
    await expect(base.upload('a.txt', tooLarge)).rejects.toThrow('at most 10 MB');
    await expect(base.upload('a.txt', '')).rejects.toThrow('is empty');
    await expect(base.upload('a.txt', refunds)).rejects.toMatchObject({ code: 'conflict' });
    await expect(client.call('POST', '/system/attach/upload', {})).rejects.toThrow('multipart');
    expect(await base.settled()).toHaveLength(1);
  });

  test('may have a suffix that grows in lower case', async () => {
    const base = await KnowledgeApi.create(client);
    await base.upload(`1.${'İZMİR'.repeat(5)}`, refunds);
    expect(await base.settled()).toMatchObject([{ status: 2 }]);
  });

  test('are parsed even if their job was lost', async () => {
    const base = await KnowledgeApi.create(client);
    const id = await base.upload('a.txt', refunds, false);
    await stack.update(knowledgeDocuments, id, {
      task: 'parse',
      status: 1,
      updateTime: new Date(0),
    });
    await republishStranded((await deafReplica()).rag);
    expect(await base.settled()).toMatchObject([{ status: 2, fragmentCount: 1 }]);
  });

  test('are cut anew by a reparse, and keep their chunks if that fails', async () => {
    const text = `${refunds} ${shipping}`;
    const base = await getBase([text], { embeddingModel: 'topics' });
    const reparse = async () => {
      await client.call('POST', `/system/attach/reparse/knowledge/${base.id}`);
      return base.settled();
    };
    await client.call('PUT', '/system/info', { id: base.id, textBlockSize: 30, overlapChar: 0 });
    model.embed = down;
    expect(await reparse()).toMatchObject([{ status: 3, fragmentCount: 1 }]);
    expect(contents(await base.search('refund'))).toEqual([text]);
    model.embed = byTopic;
    expect(await reparse()).toMatchObject([{ status: 2, fragmentCount: 2, failureReason: null }]);
    expect(contents(await base.search('refund'))).toEqual([refunds]);
  });

  test("of a private base are hidden, and a shared base is still its owner's to change", async () => {
    const permissions = ['info:list', 'attach:list', 'attach:add', 'fragment:list'].map(
      (name) => `system:${name}`,
    );
    await client.call('POST', '/system/role', { roleName: 'Docs', roleKey: 'docs', permissions });
    const colleague = await stack.addUser('colleague', { roles: ['user', 'docs'] });
    const { id } = await getBase([refunds]);
    const theirs = new KnowledgeApi(colleague, id);
    const chunks = () => colleague.call('GET', `/system/fragment/list?knowledgeId=${id}`);

    expect([await theirs.search('refund'), await theirs.settled()]).toEqual([[], []]);
    expect([await colleague.call('GET', '/system/info/list'), await chunks()]).toMatchObject([
      { total: 0 },
      { total: 0 },
    ]);
    await expect(theirs.upload('b.txt', 'b')).rejects.toMatchObject({ code: 'not_found' });
    await client.call('PUT', '/system/info', { id, share: 1 });
    expect(contents(await theirs.search('refund'))).toEqual([refunds]);
    expect(await chunks()).toMatchObject({ total: 1 });
    await expect(theirs.upload('b.txt', 'b')).rejects.toMatchObject({ code: 'forbidden' });
  });
});

test('any replica builds its index from MySQL, follows edits and forgets what is deleted', async () => {
  const base = await getBase([refunds, shipping], { embeddingModel: 'topics' });
  const replica = await deafReplica();
  const everywhere = async (query, expected) => {
    expect(await replica.find(base, query)).toEqual(expected);
    expect(contents(await base.search(query))).toEqual(expected);
  };
  await everywhere('money back', [refunds]);

  const [chunk] = await getRows(`/system/fragment/list?docId=${base.ids[1]}`);
  await client.call('PUT', '/system/fragment', { id: chunk.id, content: 'Gifts are wrapped.' });
  await everywhere('gift', ['Gifts are wrapped.']);
  await everywhere('shipping', []);

  await client.call('DELETE', `/system/attach/${base.ids[0]}`);
  await everywhere('refunds, money back', []);
  await client.call('DELETE', `/system/fragment/${chunk.id}`);
  await everywhere('gift', []);
  await client.call('DELETE', `/system/info/${base.id}`);
  await expect(replica.find(base, 'gift')).rejects.toMatchObject({ code: 'not_found' });
});

test('a new replica indexes large bases unasked, and takes over an interrupted parse', async () => {
  const large = await getBase(['part@'.repeat(2000)], { separator: '@' });
  const small = await getBase([refunds]);
  const { rag, indexes } = await deafReplica();
  await indexLargeBases(rag, indexes, 8);
  expect([large, small].map(({ id }) => indexes.of(id, undefined).revision)).toEqual([1, 0]);
  await client.call('DELETE', `/system/info/${large.id}`);

  const base = await KnowledgeApi.create(client, { embeddingModel: 'topics' });
  const text = 'Refunds go on.';
  const release = holdEmbeddingOf(text);
  await base.upload('a.txt', text);
  await waitUntil(() => expect(model.embeddingRequests.at(-1).input).toEqual([text]));
  await stack.restart('rag');
  release();
  expect(await base.settled()).toMatchObject([{ status: 2, fragmentCount: 1 }]);
  expect(contents(await base.search('money back'))).toEqual([text]);
});

describe('models', () => {
  test('vectors sent as numbers are stored exactly; zero or uneven ones are refused', async () => {
    const reply = (embedding) => () => ({ status: 200, body: { data: [{ embedding }] } });
    model.embed = reply([0.1, -2.5e-7, 3]);
    const base = await getBase([refunds], { embeddingModel: 'topics' });
    const { docId } = knowledgeChunks;
    const [chunk] = await store.db.select().from(knowledgeChunks).where(eq(docId, base.ids[0]));
    expect(toVector(chunk.embedding)).toEqual(Float32Array.of(0.1, -2.5e-7, 3));

    for (const [embedding, reason] of [
      [[0, 0, 0], 'zero'],
      [[1, 2], '2 dimensions instead of 3'],
    ]) {
      model.embed = reply(embedding);
      await base.upload('b.txt', reason);
      expect((await base.settled()).at(-1).failureReason).toContain(reason);
    }
  });

  test('a new embedding model embeds everything again, and never meets the old vectors', async () => {
    const base = await getBase([refunds, shipping], { embeddingModel: 'topics' });
    expect(contents(await base.search('money back'))).toEqual([refunds]);
    const release = holdEmbeddingOf(refunds, shipping);
    await client.call('PUT', '/system/info', { id: base.id, embeddingModel: 'mirrored' });
    expect(await base.search('money back')).toEqual([]);
    expect(contents(await base.search('refund', { enableHybrid: false }))).toEqual([refunds]);
    expect(contents(await base.search('refund', { hybridAlpha: 1 }))).toEqual([refunds]);
    release();
    await base.settled();
    expect(contents(await base.search('money back'))).toEqual([refunds]);
    expect(contents(await base.search('postage'))).toEqual([shipping]);
  });

  test('a search that the change of model overtakes still finds its passage', async () => {
    const base = await getBase([refunds], { embeddingModel: 'topics' });
    const release = holdEmbeddingOf('late refund');
    const searching = base.search('late refund');
    const isHeld = ({ input }) => input.includes('late refund');
    await waitUntil(() => expect(model.embeddingRequests.some(isHeld)).toBe(true));
    await client.call('PUT', '/system/info', { id: base.id, embeddingModel: 'mirrored' });
    await base.search('refund');
    release();
    expect(contents(await searching)).toEqual([refunds]);
  });

  test('a question with a vector of the wrong length is searched by words, with a warning', async () => {
    const base = await getBase([refunds], { embeddingModel: 'topics', enableHybrid: 0 });
    model.embed = () => [[1, 0]];
    const body = { knowledgeId: base.id, query: 'refund' };
    const response = await client.request('POST', '/system/fragment/retrieval', body);
    expect(await response.json()).toMatchObject({
      data: [{ content: refunds }],
      warning: { message: expect.stringContaining('2 dimensions') },
    });
  });

  test('a rerank model orders and filters; without it the first order stands', async () => {
    const texts = [
      'Refund refund refund.',
      'A refund is rare here.',
      'No refund, ever, for gifts.',
    ];
    const reranking = { enableRerank: 1, rerankModel: 'judge', rerankScoreThreshold: 0.2 };
    const base = await getBase(texts, reranking);
    model.rerank = (_, documents) => documents.map((text) => [0.3, 0.1, 0.9][texts.indexOf(text)]);
    expect(await base.search('refund')).toMatchObject([
      { content: texts[2], score: 0.9 },
      { content: texts[0], score: 0.3, originalIndex: 0, rawScore: 1 },
    ]);
    model.rerank = down;
    expect(contents(await base.search('refund'))).toEqual(texts);
  });
});

describe('in a run', () => {
  async function answer(text, fields, { asker, question = 'What about refunds?' } = {}) {
    model.script([{ text }]);
    const run = await ask(question, fields, asker);
    const { sources = [] } = run.events.find(({ type }) => type === 'sources') ?? {};
    return { ...run, sources, prompt: model.requests.at(-1).messages.at(-1).content };
  }

  async function agentOn(bases, fields = {}) {
    const id = await stack.copyAgent({});
    const knowledgeIds = bases.map((base) => base.id);
    await client.call('PUT', '/agent/agent', { id, knowledgeIds, ...fields });
    return id;
  }

  test("the agent's bases win over the request's, and a repeated passage comes once", async () => {
    const [first, second, requested] = [
      await getBase([refunds]),
      await getBase([refunds, 'Refunds need a receipt.']),
      await getBase(['Refunds are secret.']),
    ];
    const knowledgeId = requested.id;
    const linked = await agentOn([first, second]);
    const { name } = await client.call('GET', `/system/info/${second.id}`);
    expect((await client.call('GET', `/agent/agent/${linked}`)).knowledgeNames[1]).toBe(name);
    const own = await answer('Yes.', { agentId: linked, knowledgeId });
    expect(contents(own.sources).sort()).toEqual(['Refunds need a receipt.', refunds]);
    expect(own.prompt).not.toContain('secret');

    for (const agentId of [stack.agentId, undefined]) {
      expect((await answer('Yes.', { agentId, knowledgeId })).prompt).toContain('are secret');
    }
    const foreign = await answer('No.', { knowledgeId }, { asker: reader });
    expect(foreign.prompt).not.toContain('secret');
    expect(foreign.finished.content).toContain('There is no knowledge base');
  });

  test.each([
    [100, 20],
    [5000, 4],
  ])('of passages of %i characters, the model gets %i', async (length, count) => {
    const parts = Array.from({ length: 30 }, (_, at) => `Refund ${at} `.padEnd(length, 'x'));
    const fields = { separator: '@', textBlockSize: 5000, retrieveLimit: 30 };
    const { id } = await getBase([parts.join('@')], fields);
    const { sources, prompt } = await answer('Yes.', { knowledgeId: id });
    expect(sources).toHaveLength(count);
    expect(prompt.match(/Refund \d/g)).toHaveLength(count);
  });

  test('a citation is readable by the user who was shown it, until that is taken away', async () => {
    const base = await getBase([refunds, 'Refunds, as a rule, need a receipt and a form.']);
    const agentId = await agentOn([base]);
    const run = await answer('Five days [1].', { agentId }, { asker: reader });
    expect(run.sources.map(({ cited }) => cited)).toEqual([true, false]);
    expect(run.finished.content).toMatch(/Five days \[1\]\.\s+Sources.*\[1\] 0\.txt$/s);

    const cited = (asker = reader) => asker.call('GET', `/agent/run/${run.runId}/sources`);
    expect(await cited()).toMatchObject([{ number: 1, content: refunds, sourceName: '0.txt' }]);
    await expect(cited(client)).rejects.toMatchObject({ code: 'run_not_found' });
    await expect(client.call('DELETE', `/system/info/${base.id}`)).rejects.toThrow('is used by');

    for (const narrowed of [{ roles: ['admin'] }, { roles: [], knowledgeIds: [] }]) {
      await client.call('PUT', '/agent/agent', { id: agentId, ...narrowed });
      expect(await cited()).toEqual([]);
    }
    await client.call('PUT', '/system/info', { id: base.id, share: 1 });
    expect(await cited()).toHaveLength(1);
    await client.call('DELETE', `/system/attach/${base.ids[0]}`);
    expect(await cited()).toEqual([]);
  });

  test('a citation in a withdrawn attempt is not stored', async () => {
    const { id } = await getBase([refunds, 'Refunds, as a rule, need a receipt and a form.']);
    model.script([{ text: 'See [2] for the rule', cutAfter: 4 }, { text: 'See [1]' }]);
    const { events, runId } = await ask('What about refunds?', { knowledgeId: id });
    const streamed = events.map((event) => (event.type === 'text' ? event.delta : '')).join('');
    expect(streamed).toContain('[2]');
    const stored = await client.call('GET', `/agent/run/${runId}/sources`);
    expect(stored.map(({ number }) => number)).toEqual([1]);
  });

  test('a failed search is told to the user, or ends a run that must be grounded', async () => {
    const base = await getBase([refunds], { embeddingModel: 'topics' });
    model.embed = down;
    const lenient = await answer('Five days.', { agentId: await agentOn([base]) });
    expect(lenient.finished.status).toBe('completed');
    expect(lenient.finished.content).toMatch(/knowledge search failed.*out of order/);
    expect(lenient.prompt).toContain(refunds);

    const strict = await answer('No.', {
      agentId: await agentOn([base], { requireGrounding: true }),
    });
    expect(strict.finished).toMatchObject({
      status: 'failed',
      error: { code: 'retrieval_failed' },
      usage: { modelCalls: 0 },
    });
  });
});
