import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { afterAll, describe, expect, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { recordsAt, refusal } from './management-api.ts';
import { call } from './sales-script.ts';

const shop = await createPrivateDatabase();
await shop.connection.query('CREATE TABLE orders (id INT, region VARCHAR(9), card VARCHAR(9))');

// The default since MariaDB 11.6.2. MySQL lacks the variable.
const [[isolation]] = await shop.connection.query(
  "SHOW GLOBAL VARIABLES LIKE 'innodb_snapshot_isolation'",
);
const setSnapshotIsolation = (value) =>
  isolation && shop.connection.query('SET GLOBAL innodb_snapshot_isolation = ?', [value]);
await setSnapshotIsolation('ON');

const stack = await startDemoStack();
const { client, model, store } = stack;
afterAll(async () => {
  await stack.stop();
  await setSnapshotIsolation(isolation?.Value);
  await shop.drop();
});

const url = `mysql://${new URL(shop.url).host}/${shop.name}`;
const connection = { url, ...(await shop.createReader()), allowedTables: ['orders'] };
const sources = recordsAt('/agent/datasource', client, connection);
const agents = recordsAt('/agent/agent', client, { agentName: 'Analyst', modelId: '1' });
const users = recordsAt('/system/user', client, { password: 'first-password' });
const auditLog = recordsAt('/monitor/audit', client);
const listEntries = async (target) => (await auditLog.list(`target=${target}`)).rows;
const staleRevision = refusal('conflict', 'based on revision 1');

function uploadFile(knowledgeId, content) {
  const body = new FormData();
  body.set('knowledgeId', knowledgeId);
  body.set('autoParse', 'true');
  body.set('file', new Blob([content]), 'note.txt');
  const headers = { authorization: `Bearer ${client.token}` };
  return fetch(`${stack.url}/system/attach/upload`, { method: 'POST', headers, body });
}

describe('revisions', () => {
  test.each([
    ['/agent/agent', { agentName: 'a', modelId: '1' }, 'remark'],
    ['/agent/datasource', { name: 'revised', ...connection }, 'name'],
    ['/system/model', { modelName: 'm', apiHost: model.url }, 'remark'],
    ['/system/provider', { providerName: 'p', providerCode: 'p' }, 'remark'],
    ['/system/user', { userName: 'u', password: 'first-password' }, 'remark'],
    ['/system/role', { roleKey: 'r', roleName: 'r' }, 'remark'],
    ['/system/info', { name: 'k' }, 'remark'],
    ['/system/session', {}, 'sessionTitle'],
    ['/system/tenant', { companyName: 't', password: 'first-password' }, 'remark'],
  ])('%s accepts one of several concurrent edits of a revision', async (path, fields, field) => {
    const records = recordsAt(path, client);
    const id = await records.add(fields);
    expect((await records.read(id)).revision).toBe(1);

    const values = ['one', 'two', 'three'];
    const outcomes = await Promise.allSettled(
      values.map((value) => records.edit(id, { revision: 1, [field]: value })),
    );
    const errors = outcomes.flatMap(({ reason }) => reason ?? []);
    expect(errors).toMatchObject([staleRevision, staleRevision]);
    const saved = values[outcomes.findIndex(({ status }) => status === 'fulfilled')];
    await records.edit(id, { revision: 2, [field]: saved });
    expect(await records.read(id)).toMatchObject({ revision: 2, [field]: saved });

    await records.edit(id, { [field]: 'unconditional' });
    expect((await records.list()).rows.find((row) => row.id === id).revision).toBe(3);
  });

  test('shortcut routes and apply increment the revision, and check it', async () => {
    const userId = await users.add({ userName: 'shortcut' });
    await client.call('PUT', '/system/user/changeStatus', { userId, status: '1', revision: '1' });
    const reset = { userId, password: 'second-password' };
    await expect(
      client.call('PUT', '/system/user/resetPwd', { ...reset, revision: 1 }),
    ).rejects.toMatchObject(staleRevision);
    await client.call('PUT', '/system/user/resetPwd', reset);
    expect((await users.read(userId)).revision).toBe(3);
    await expect(users.edit(userId, { revision: 'latest' })).rejects.toMatchObject(
      refusal('invalid_request', 'revision'),
    );

    const id = await agents.add({ agentName: 'Applied' });
    const documents = [
      { kind: 'agent', name: 'Applied', model: 'scripted', remark: 'From a file' },
    ];
    await client.call('POST', '/agent/config/apply', { documents });
    await expect(agents.edit(id, { revision: 1 })).rejects.toMatchObject(staleRevision);
  });
});

describe('the audit log', () => {
  test('holds the old and new values of an edit, a creation and a deletion', async () => {
    const policies = [{ table: 'orders', hiddenColumns: ['card'] }];
    const id = await sources.add({ name: 'audited', policies });
    await sources.edit(id, { policies: [], maxRows: 5 });
    await sources.remove(id);
    const [removed, updated, created] = await listEntries(`datasource:${id}`);
    expect(created.detail.changes.policies).toMatchObject({ old: null, new: policies });
    expect(Object.keys(updated.detail.changes)).toEqual(['policies', 'maxRows']);
    expect(updated.detail.changes).toMatchObject({
      policies: { old: policies, new: [] },
      maxRows: { old: 1000, new: 5 },
    });
    expect(removed.detail.changes.maxRows).toEqual({ old: 5, new: null });
  });

  test('holds no secret, hash or chunk content', async () => {
    const models = recordsAt('/system/model', client, { modelName: 'keyed', apiHost: model.url });
    const modelId = await models.add({ apiKey: 'SECRET-1' });
    await models.edit(modelId, { apiKey: 'SECRET-2', extraBody: { api_key: 'SECRET-3' } });
    await sources.add({ name: 'sealed', password: 'SECRET-4' });
    await users.edit(await users.add({ userName: 'hashed' }), { password: 'SECRET-5' });
    const configJson = { baseUrl: model.url, headers: { 'X-Custom': 'SECRET-6' } };
    await client.call('POST', '/mcp/tool', { name: 'remote', type: 'REMOTE', configJson });
    const knowledgeId = await client.call('POST', '/system/info', { name: 'private' });
    const { data: docId } = await (await uploadFile(knowledgeId, 'Text')).json();
    await client.call('POST', '/system/fragment', { docId, content: 'SECRET-7' });

    expect((await listEntries(`model:${modelId}`))[0].detail.changed).toContain('sealedKey');
    expect(JSON.stringify(await auditLog.list())).not.toMatch(/SECRET|scrypt|"v1\./);
  });

  test("shows a run's SQL to auditors, but neither its question nor its answer", async () => {
    const sql = 'SELECT COUNT(*) AS audited_count FROM demo_agent_sales_order';
    model.script([{ toolCalls: [call('SqlAgent', { sql })] }, { text: 'Private answer' }]);
    await stack.ask('Private question', {}, await stack.addUser('asker'));
    const readLog = async () => JSON.stringify(await auditLog.list());
    await expect.poll(readLog, { timeout: 10_000 }).toContain(sql);
    expect(await readLog()).not.toMatch(/Private (question|answer)/);
  });
});

test('an agent keeps its source, or none, whatever is later named "agent"', async () => {
  async function isSqlOffered(agentId) {
    model.script([{ text: 'Hello.' }]);
    await stack.ask('How many orders?', { agentId });
    return JSON.stringify(model.requests.at(-1).tools ?? []).includes('SqlAgent');
  }
  const applyDocuments = (documents) => client.call('POST', '/agent/config/apply', { documents });
  const earlierId = await agents.add({ agentName: 'Earlier' });
  const sourceId = await sources.add({ name: 'payroll' });
  await sources.edit(sourceId, { name: 'Agent' });
  await agents.edit(earlierId, { remark: 'Edited' });
  await applyDocuments([{ kind: 'agent', name: 'Earlier', model: 'scripted' }]);
  expect(await isSqlOffered(earlierId)).toBe(false);
  expect(await isSqlOffered(await agents.add({ dataSourceId: null }))).toBe(false);

  // As RuoYi's client creates one.
  const laterId = await agents.add({ agentName: 'Later' });
  await applyDocuments([{ kind: 'agent', name: 'Later', model: 'scripted' }]);
  await expect(sources.remove(sourceId)).rejects.toMatchObject(refusal('conflict', '"Later"'));
  await sources.edit(sourceId, { name: 'renamed' });
  expect((await agents.read(laterId)).dataSourceId).toBe(sourceId);
  expect(await isSqlOffered(laterId)).toBe(true);

  await agents.edit(laterId, { clear: ['dataSourceId'] });
  await sources.edit(sourceId, { name: 'agent' });
  expect(await isSqlOffered(laterId)).toBe(false);
  await sources.remove(sourceId);
});

describe('with innodb_snapshot_isolation on', () => {
  test('a transaction can update a row that changed after its first read', async () => {
    await store.db.transaction(async (transaction) => {
      await transaction.execute('SELECT * FROM tenants');
      await store.pool.query('UPDATE tenants SET version = version + 1');
      const [{ affectedRows }] = await transaction.execute(
        "UPDATE tenants SET version = version + 1 WHERE id = '000000'",
      );
      expect(affectedRows).toBe(1);
    });
  });

  test('concurrent uploads all succeed', async () => {
    const knowledgeId = await client.call('POST', '/system/info', { name: 'busy' });
    const statuses = [];
    const uploadBatch = async (batch) => {
      for (let index = 0; index < 7; index++) {
        statuses.push((await uploadFile(knowledgeId, `Note ${batch}.${index}`)).status);
      }
    };
    await Promise.all([0, 1, 2].map(uploadBatch));
    expect(statuses).toEqual(Array(21).fill(200));
  });
});
