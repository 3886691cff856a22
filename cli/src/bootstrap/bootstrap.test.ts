import { agents } from '@tallybus/store/tables/agents';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { models } from '@tallybus/store/tables/models';
import { reports } from '@tallybus/store/tables/reports';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { startTestPlatform } from '@tallybus/testing/test-platform';
import { eq } from 'drizzle-orm';
import { createConnection } from 'mysql2/promise';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { readAgentSource } from './agent-source.ts';
import { bootstrap } from './bootstrap.ts';

const [{ store, env: servers, stop }, demo] = await Promise.all([
  startTestPlatform(),
  createPrivateDatabase(),
]);
afterAll(async () => {
  await demo.connection.query('DROP USER ?', [`${demo.name}_reader`]);
  await Promise.all([stop(), demo.drop()]);
});

const showPassword = vi.fn();
const start = (env = {}, demoDatabaseUrl = demo.url) =>
  bootstrap(store, { env: { ...servers, ...env }, demoDatabaseUrl, shop: false, showPassword });
const source = { AGENT_DB_URL: 'mysql://db.example/shop', AGENT_DB_USERNAME: 'reader' };

test('starting twice at once creates the administrator once', async () => {
  const [first, second] = await Promise.all([start({}, ''), start({}, '')]);
  expect(second).toEqual(first);
  expect(showPassword).toHaveBeenCalledOnce();
});

test("a later start follows the demo server's port, and keeps an administrator's edits", async () => {
  const first = await start();
  expect(await store.db.select().from(agents)).toMatchObject([
    { agentName: 'Sales Report Assistant', modelId: null, reportIds: [expect.any(String)] },
  ]);
  const [{ url }] = await store.db.select().from(dataSources);
  const edits = { name: 'mine', allowedTables: [], timezone: 'Europe/Paris' };
  await store.db.update(dataSources).set({ ...edits, url: url.replace(/:\d+/, ':1') });
  await store.db.update(agents).set({ agentName: 'Renamed' });
  await store.db.delete(reports);

  expect(await start()).toEqual(first);
  expect(await store.db.select().from(dataSources)).toMatchObject([{ ...edits, url }]);
  expect(await store.db.select().from(agents)).toMatchObject([{ agentName: 'Renamed' }]);
  expect(await store.db.select().from(reports)).toEqual([]);
});

test("the demo's account can only read", async () => {
  const [{ url, username, sealedPassword }] = await store.db.select().from(dataSources);
  const credentials = `//${username}:${store.secrets.open(sealedPassword)}@`;
  const reader = await createConnection(url.replace('//', credentials));
  onTestFinished(() => reader.end());
  expect((await reader.query('SELECT * FROM demo_agent_sales_order'))[0]).toHaveLength(12);
  await expect(reader.query('DELETE FROM demo_agent_sales_order')).rejects.toThrow(/denied/);
});

test('a source stays the default, and keeps its policies, on later starts', async () => {
  const { defaultAgentId, demoAgentId } = await start(source);
  expect(defaultAgentId).not.toBe(demoAgentId);
  const policies = [{ table: 'orders', hiddenColumns: ['card'], exemptRoles: [] }];
  const named = eq(dataSources.name, 'agent');
  await store.db.update(dataSources).set({ policies }).where(named);

  await start({ ...source, AGENT_ALLOWED_TABLES: 'orders, items' });

  expect(await start()).toMatchObject({ defaultAgentId });
  expect(await store.db.select().from(dataSources).where(named)).toMatchObject([
    { policies, allowedTables: ['orders', 'items'], trusted: true },
  ]);
});

test('a model is bound when set, never takes an old key to a new address, and can be removed', async () => {
  const modelIds = async () => (await store.db.select().from(agents)).map(({ modelId }) => modelId);
  await start({
    TALLYBUS_MODEL: 'a',
    TALLYBUS_MODEL_URL: 'https://a.example/v1',
    TALLYBUS_MODEL_KEY: 'k',
  });
  await start({ TALLYBUS_MODEL: 'b', TALLYBUS_MODEL_URL: 'https://b.example/v1/' });
  await start();
  const stored = await store.db.select().from(models);
  expect(stored).toMatchObject([
    { modelName: 'b', apiHost: 'https://b.example/v1', sealedKey: null },
  ]);
  expect(await modelIds()).toEqual([stored[0].id, stored[0].id]);

  await start({ TALLYBUS_MODEL: 'none' });
  expect(await modelIds()).toEqual([null, null]);
  await expect(start({ TALLYBUS_MODEL: 'a' })).rejects.toThrow(/TALLYBUS_MODEL_URL/);
});

test.each([
  ['Asia/Shanghai', 'Asia/Shanghai'],
  ['Asia%2FShanghai', 'Asia/Shanghai'],
  ['GMT%2B8', '+08:00'],
  ['GMT+08:00', '+08:00'],
  ['-05:00', '-05:00'],
  ['GMT%2B05:30', '+05:30'],
  ['SERVER', undefined],
  ['UTC', 'UTC'],
])('serverTimezone=%s is the zone %s', (given, timezone) => {
  const AGENT_DB_URL = `jdbc:mysql://db.example:3306/shop?useSSL=true&serverTimezone=${given}`;
  expect(readAgentSource({ ...source, AGENT_DB_URL })).toMatchObject({
    url: expect.stringContaining('mysql://db.example:3306/shop?useSSL=true&serverTimezone='),
    timezone,
  });
});

test.each([
  'mysql://ann:p%40ss@db.example/shop',
  'jdbc:mysql://db.example/shop?user=ann&password=p@ss',
])('credentials are taken out of %s', (AGENT_DB_URL) => {
  expect(readAgentSource({ AGENT_DB_URL })).toMatchObject({
    url: 'mysql://db.example/shop',
    username: 'ann',
    password: 'p@ss',
  });
});

test.each(['db.example', 'mysql://db.example', 'mysql://db.example/shop?serverTimezone=Mars'])(
  '%s is refused by the name of its setting',
  (AGENT_DB_URL) => {
    expect(() => readAgentSource({ ...source, AGENT_DB_URL })).toThrow(/AGENT_DB_URL/);
  },
);
