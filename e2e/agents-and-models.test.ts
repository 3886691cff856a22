import { TallybusClient } from '@tallybus/client/client';
import { startGateway } from '@tallybus/gateway/service';
import { models as modelTable } from '@tallybus/store/tables/models';
import excel from 'exceljs';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { recordsAt, refusal, send } from './management-api.ts';
import { call } from './sales-script.ts';

const stack = await startDemoStack();
const { client, model, ask } = stack;
afterAll(() => stack.stop());

const administrator = await stack.addUser('administrator', { roles: ['admin'] });
const local = { modelName: 'local', apiHost: model.url };
const models = recordsAt('/system/model', client, local);
const providers = recordsAt('/system/provider', client);
const agents = recordsAt('/agent/agent', client, { agentName: 'a', modelId: await models.add() });

describe('agents', () => {
  test('an edit keeps what it leaves out, and clears what it names', async () => {
    const id = await agents.add({ agentName: '销售😀', systemPrompt: 'Be brief', remark: 'r' });
    await agents.edit(id, { agentDescribe: 'd', systemPrompt: null, clear: ['remark'] });
    expect(await agents.read(id)).toMatchObject({
      ...{ id, agentName: '销售😀', agentDescribe: 'd', systemPrompt: 'Be brief', remark: null },
      ...{ modelName: 'local', status: '0', mcpToolIds: [], skillNames: [], knowledgeIds: [] },
      createTime: expect.stringMatching(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/),
    });
  });

  test('are filtered, sorted, paged and deleted together', async () => {
    const ids = [];
    for (const agentName of ['50% b', '50% c', '50% a', '500'])
      ids.push(await agents.add({ agentName }));
    const names = ({ rows, total }) => [rows.map((row) => row.agentName), total];
    const query = 'agentName=50%25&status=&orderByColumn=agentName&isAsc=descending&pageSize=2';
    expect(names(await agents.list(query))).toEqual([['50% c', '50% b'], 3]);
    expect(names(await agents.list(`${query}&pageNum=2`))).toEqual([['50% a'], 3]);
    expect(names(await agents.list(`${query}&pageNum=9`))).toEqual([[], 3]);
    expect(await client.call('GET', `/agent/agent/queryList?${query}`)).toHaveLength(3);

    await expect(agents.remove(`${ids},9999`)).rejects.toMatchObject(refusal('not_found', '9999'));
    await agents.remove(ids.join());
    expect((await agents.list('agentName=50')).total).toBe(0);
  });

  test('the total of a page follows every change', async () => {
    const total = async () => (await agents.list('pageSize=1')).total;
    const before = await total();
    const id = await agents.add();
    expect(await total()).toBe(before + 1);
    await agents.remove(id);
    expect(await total()).toBe(before);
  });

  test('export as a workbook in which a formula stays text', async () => {
    const id = await agents.add({ agentName: '=SUM(1,2)' });
    const form = 'application/x-www-form-urlencoded';
    const response = await send(stack, 'POST', '/agent/agent/export', 'agentName=%3DSUM', form);
    expect(decodeURIComponent(response.headers.get('download-filename'))).toMatch(/_智能体\.xlsx$/);
    const workbook = await new excel.Workbook().xlsx.load(await response.arrayBuffer());
    const rows = workbook.getWorksheet('智能体').getSheetValues().slice(1);
    expect(rows.map((row) => row.slice(1, 3))).toEqual([
      ['智能体ID', '智能体名称'],
      [id, '=SUM(1,2)'],
    ]);
  });

  test.each([
    [{ modelId: 9999 }, 'modelId: there is no chat model 9999'],
    [{ modelId: null }, 'modelId: required'],
    [{ dataSourceId: '9999' }, 'dataSourceId'],
    [{ reportIds: ['9999'] }, 'reportIds'],
    [{ mcpToolIds: ['9999'] }, 'mcpToolIds'],
    [{ knowledgeIds: ['9999'] }, 'knowledgeIds'],
    [{ skillNames: ['juggling'] }, 'no skill "juggling"'],
  ])('%j is refused', async (fields, text) => {
    await expect(agents.add(fields)).rejects.toMatchObject(refusal('invalid_request', text));
  });

  test('keep their model from being deleted, or from ceasing to be a chat model', async () => {
    const modelId = await models.add();
    const id = await agents.add({ agentName: 'Keeper', modelId });
    const inUse = refusal('conflict', 'the agent "Keeper"');
    await expect(models.remove(modelId)).rejects.toMatchObject(inUse);
    await expect(models.edit(modelId, { category: 'vector' })).rejects.toMatchObject(inUse);
    await agents.remove(id);
    await models.remove(modelId);
  });

  test('an edit reaches the next run on another gateway, in an old session', async () => {
    const replica = await startGateway(stack);
    const other = new TallybusClient({ url: replica.url, token: client.token });
    onTestFinished(() => replica.stop().then(() => other.close()));
    model.script(() => ({ text: 'Hello.' }));
    const agentId = await agents.add({ systemPrompt: 'First prompt' });
    const { sessionId } = await ask('Hi', { agentId }, other);
    expect(model.requests.at(-1)).not.toHaveProperty('enable_thinking');

    await agents.edit(agentId, { systemPrompt: 'Second prompt', enableThinking: '1' });
    await ask('Hi', { agentId, sessionId }, other);
    expect(model.requests.at(-1).enable_thinking).toBe(true);
    expect(model.requests.at(-1).messages[0].content).toContain('Second prompt');

    const options = async () =>
      (await other.call('GET', '/agent/agent/agentOptions')).map((it) => it.id);
    expect(await options()).toContain(agentId);
    await agents.edit(agentId, { status: '1' });
    expect(await options()).not.toContain(agentId);
    await expect(ask('Hi', { agentId, sessionId }, other)).rejects.toMatchObject(
      refusal('agent_disabled'),
    );
  });
});

describe('models', () => {
  async function keySentBy(modelId: string) {
    model.script([{ text: 'Hello.' }]);
    await ask('Hi', { agentId: await agents.add({ modelId }) });
    return model.headers.at(-1).authorization;
  }

  test('the key and the extra body reach the endpoint, and the key nothing else', async () => {
    const id = await models.add({ apiKey: 'sk-hidden', extraBody: { temperature: 0 } });
    await models.edit(id, { ...(await models.read(id)), apiKey: '', remark: 'kept' });
    expect(await keySentBy(id)).toBe('Bearer sk-hidden');
    expect(model.requests.at(-1).temperature).toBe(0);

    const stored = await stack.store.db.select().from(modelTable);
    const shown = [await models.list(), await client.call('GET', '/monitor/audit/list')];
    expect(JSON.stringify([stored, shown])).not.toContain('sk-hidden');
    expect(JSON.stringify(shown)).not.toContain(stored.at(-1).sealedKey);
    expect((await models.read(id)).hasSecret).toBe(true);
  });

  test('extra headers are sealed, sent, validated and required again for a new address', async () => {
    const id = await models.add({ headers: { 'X-Team': 'hidden-team' }, contextTokens: 64_000 });
    await models.edit(id, { ...(await models.read(id)), remark: 'kept' });
    await keySentBy(id);
    expect(model.headers.at(-1)['x-team']).toBe('hidden-team');
    expect(await models.read(id)).toMatchObject({ hasHeaders: true, contextTokens: 64_000 });
    const stored = await stack.store.db.select().from(modelTable);
    const shown = [await models.list(), await client.call('GET', '/monitor/audit/list')];
    expect(JSON.stringify([stored, shown])).not.toContain('hidden-team');

    for (const [edit, message] of [
      [{ apiHost: `${model.url}/other` }, 'headers: give it again'],
      [{ headers: { Host: 'other' } }, 'reserved header name'],
      [{ headers: { a: 'b\r\nc: d' } }, 'printable ASCII'],
      [{ protocol: 'grpc' }, 'protocol'],
    ]) {
      await expect(models.edit(id, edit)).rejects.toMatchObject(
        refusal('invalid_request', message),
      );
    }
    await models.edit(id, { headers: {} });
    expect((await models.read(id)).hasHeaders).toBe(false);
  });

  test('a new address needs the key again', async () => {
    const id = await models.add({ apiKey: 'sk-1' });
    const apiHost = `${model.url}/other`;
    await expect(models.edit(id, { apiHost })).rejects.toMatchObject(
      refusal('invalid_request', 'apiKey: give it again'),
    );
    await models.edit(id, { apiHost, clear: ['apiKey'] });
    expect((await models.read(id)).hasSecret).toBe(false);
  });

  test('only the operator may give a private address, or read the environment', async () => {
    const theirs = recordsAt('/system/model', administrator, local);
    await expect(theirs.add()).rejects.toMatchObject(refusal('address_refused', 'private'));
    await expect(theirs.add({ apiHost: 'http://model.invalid/v1' })).rejects.toMatchObject(
      refusal('address_refused', 'https'),
    );
    await expect(
      theirs.add({ apiHost: 'https://model.invalid/v1', apiKey: 'env:MODEL_TEST_KEY' }),
    ).rejects.toMatchObject(refusal('forbidden'));

    vi.stubEnv('MODEL_TEST_KEY', 'sk-from-env');
    const id = await models.add({ apiKey: 'env:MODEL_TEST_KEY' });
    await theirs.edit(id, { modelDescribe: 'Renamed' });
    expect(await keySentBy(id)).toBe('Bearer sk-from-env');
    await expect(theirs.edit(id, { apiHost: `${model.url}/x`, apiKey: 'k' })).rejects.toMatchObject(
      refusal('address_refused'),
    );
  });

  test('the test tries text, streaming and a tool call, each by itself', async () => {
    const id = await models.add();
    const passed = async () => (await models.post(`${id}/test`)).checks.map((it) => it.success);
    model.script(({ tools }) =>
      tools ? { toolCalls: [call('ping', {})] } : { text: '1 2 3 4 5' },
    );
    expect(await passed()).toEqual([true, true, true]);
    model.script(({ stream }) => (stream ? { status: 400 } : { text: 'ready' }));
    expect(await passed()).toEqual([true, false, false]);
    model.script(() => ({ text: 'I have no tools.' }));
    expect(await models.post(`${id}/test`)).toMatchObject({
      success: false,
      message: expect.stringContaining('tool support'),
    });
  });

  test('embedding and rerank models have tests of their own', async () => {
    model.embed = (texts) => texts.map(() => [1, 2, 3]);
    model.rerank = () => [0.9, 0.1];
    const works = async (fields) => (await models.post(`${await models.add(fields)}/test`)).success;
    expect(await works({ category: 'embedding', modelDimension: 3 })).toBe(true);
    expect(await works({ category: 'vector', modelDimension: 4 })).toBe(false);
    expect(await works({ category: 'reranker' })).toBe(true);
  });

  test('a provider gives its models an address and a key, and can turn them off', async () => {
    const providerCode = 'lab';
    const id = await providers.add({ providerName: 'Lab', providerCode, apiHost: model.url });
    const modelId = await models.add({ providerCode, apiHost: null });
    await client.call('PUT', '/system/model/batchKeyByProvider', {
      providerCode,
      apiKey: 'sk-lab',
    });
    expect(await keySentBy(modelId)).toBe('Bearer sk-lab');
    await expect(providers.remove(id)).rejects.toMatchObject(refusal('conflict', 'model "local"'));

    await providers.edit(id, { status: '1' });
    await expect(keySentBy(modelId)).rejects.toMatchObject(
      refusal('forbidden', '"Lab" is disabled'),
    );
    const offered = await client.call('GET', '/system/model/modelList');
    expect(offered.map((option) => option.id)).not.toContain(modelId);
  });
});
