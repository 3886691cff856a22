import { writeAudit } from '@tallybus/store/audit';
import { migrate } from '@tallybus/store/migrate';
import { Store } from '@tallybus/store/store';
import { agents } from '@tallybus/store/tables/agents';
import { appliedSettings } from '@tallybus/store/tables/applied-settings';
import { auditEntries } from '@tallybus/store/tables/audit';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { models } from '@tallybus/store/tables/models';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { bootstrap } from './bootstrap.ts';

const database = await createPrivateDatabase();
const openStore = (key) =>
  new Store({ TALLYBUS_DATABASE_URL: database.url, TALLYBUS_SECRET_KEY: key.repeat(32) });
const store = openStore('a');
const { db, secrets } = store;
await migrate(store);
afterAll(() => store.close().then(() => database.drop()));
beforeEach(async () => {
  for (const table of [agents, appliedSettings, auditEntries, dataSources, models]) {
    await db.delete(table);
  }
});

const settings = {
  AGENT_DB_URL: 'mysql://db.example/shop',
  AGENT_DB_USERNAME: 'reader',
  AGENT_ALLOWED_TABLES: 't,pay',
  TALLYBUS_MODEL: 'first',
  TALLYBUS_MODEL_URL: 'https://model.example/v1',
};
const runStartup = (env = {}, target = store) =>
  bootstrap(target, { env: { ...settings, ...env }, showPassword() {} });
const selectAll = (table) => db.select().from(table);
const selectRecords = () => Promise.all([dataSources, models, agents, auditEntries].map(selectAll));

test('a restart with the same settings keeps every edit, and writes nothing', async () => {
  const env = { AGENT_DB_PASSWORD: 'from-settings' };
  await runStartup(env);
  const sealedPassword = secrets.seal('rotated');
  await db.update(dataSources).set({ name: 'renamed', allowedTables: ['t'], sealedPassword });
  await db.update(models).set({ modelName: 'edited', apiHost: 'https://b.example', remark: null });
  await db.update(agents).set({ modelId: null, roles: ['admin'] });
  const expected = await selectRecords();
  await runStartup(env);
  expect(await selectRecords()).toEqual(expected);
});

test('deleted records stay deleted until their settings change', async () => {
  await runStartup();
  await db.delete(agents);
  await runStartup({ AGENT_ALLOWED_TABLES: 't' });
  expect(await selectAll(agents)).toEqual([]);

  await db.delete(dataSources);
  await db.delete(models);
  await runStartup({ AGENT_ALLOWED_TABLES: 't' });
  expect((await selectRecords()).slice(0, 3)).toEqual([[], [], []]);

  await runStartup({ TALLYBUS_MODEL: 'second' });
  const [[source], [model], [agent]] = await selectRecords();
  expect(agent).toMatchObject({ dataSourceId: source.id, modelId: model.id });
});

test('a changed setting is written and audited, and other edits stay', async () => {
  await runStartup();
  await db.update(dataSources).set({ allowedTables: ['t'], url: 'mysql://other.example/shop' });
  await runStartup({ AGENT_DB_PASSWORD: 'new-secret' });

  const [[source], , , entries] = await selectRecords();
  // The password goes only to the address that the settings give with it.
  expect(source).toMatchObject({ allowedTables: ['t'], url: settings.AGENT_DB_URL });
  expect([secrets.open(source.sealedPassword), source.recordRevision]).toEqual(['new-secret', 2]);
  expect(entries.at(-1)).toMatchObject({
    action: 'datasource.update',
    detail: { by: 'settings', changed: ['url', 'sealedPassword'] },
  });
  expect(entries.at(-1).detail.changes).toEqual({
    url: { old: 'mysql://other.example/shop', new: settings.AGENT_DB_URL },
  });
  expect(JSON.stringify([entries, await selectAll(appliedSettings)])).not.toContain('new-secret');
});

test('the first startup after an upgrade keeps the edits that the audit log shows', async () => {
  await runStartup();
  await db.delete(appliedSettings);
  await db.delete(auditEntries);
  await db.update(dataSources).set({ allowedTables: ['t'] });
  const [{ id, tenantId }] = await selectAll(dataSources);
  await writeAudit(db, {
    ...{ tenantId, actorId: '1', action: 'datasource.update', target: `datasource:${id}` },
    ...{ outcome: 'ok', detail: { changed: ['allowedTables'] } },
  });
  await runStartup({ AGENT_DB_USERNAME: 'other' });
  expect(await selectAll(dataSources)).toMatchObject([{ allowedTables: ['t'], username: 'other' }]);
});

test('a secret from the settings is sealed again after the secret key is replaced', async () => {
  await runStartup({ TALLYBUS_MODEL_KEY: 'key' });
  const rekeyed = openStore('b');
  onTestFinished(() => rekeyed.close());
  await runStartup({ TALLYBUS_MODEL_KEY: 'key' }, rekeyed);
  expect(rekeyed.secrets.open((await selectAll(models))[0].sealedKey)).toBe('key');
});

test("the model's protocol and window are applied, and a new address drops its headers", async () => {
  await runStartup();
  const sealedHeaders = secrets.seal('{"X-Team":"bi"}');
  await db.update(models).set({ sealedHeaders });
  await runStartup({ TALLYBUS_MODEL_PROTOCOL: 'ollama', TALLYBUS_MODEL_CONTEXT_TOKENS: '8192' });
  expect(await selectAll(models)).toMatchObject([
    { protocol: 'ollama', contextTokens: 8192, sealedHeaders },
  ]);
  await runStartup({ TALLYBUS_MODEL_URL: 'https://other.example/v1' });
  expect(await selectAll(models)).toMatchObject([{ contextTokens: 8192, sealedHeaders: null }]);
  await expect(runStartup({ TALLYBUS_MODEL_PROTOCOL: 'grpc' })).rejects.toThrow(
    'TALLYBUS_MODEL_PROTOCOL',
  );
});
