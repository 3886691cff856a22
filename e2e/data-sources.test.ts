import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { afterAll, expect, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { recordsAt, refusal } from './management-api.ts';

const [stack, shop] = await Promise.all([startDemoStack(), createPrivateDatabase()]);
const { client, model } = stack;
afterAll(() => stack.stop().then(() => shop.drop()));

await shop.connection.query(`
  CREATE TABLE customers (id INT PRIMARY KEY, region VARCHAR(9), phone VARCHAR(9));
  CREATE TABLE invoices (
    id INT PRIMARY KEY, customer_id INT, FOREIGN KEY (customer_id) REFERENCES customers (id));
  CREATE TABLE salaries (amount INT);
  INSERT INTO customers VALUES (1, 'Eastshire', '111'), (2, 'Westshire', '222'), (3, 'Westshire', '');`);

const { host, username, password } = new URL(shop.url);
const connection = { url: `jdbc:mysql://${host}/${shop.name}`, ...(await shop.createReader()) };
const allowedTables = ['customers', 'invoices'];
const named = () => ({ name: crypto.randomUUID(), ...connection, allowedTables });
const sources = recordsAt('/agent/datasource', client);
const agents = recordsAt('/agent/agent', client, { agentName: 'Shopkeeper', modelId: '1' });
const add = (fields = {}) => sources.add({ ...named(), ...fields });

const attributes = { regions: ['Eastshire'] };
const theirs = recordsAt(
  '/agent/datasource',
  await stack.addUser('east', { roles: ['admin'], attributes }),
);
const byRegion = {
  table: 'customers',
  hiddenColumns: ['phone'],
  rowFilter: 'region IN (:user.regions)',
};

test('a source has its defaults, and never shows its password', async () => {
  const source = await sources.read(await add());
  expect(source).toMatchObject({
    maxRows: 1000,
    exportMaxRows: 1e6,
    timeoutSeconds: 30,
    hasSecret: true,
  });
  expect(JSON.stringify(source)).not.toMatch(/password/i);
});

test.each([
  [{ url: `mysql://reader:secret@${host}/shop` }, 'url: must not hold'],
  [{ url: `mysql://${host}/shop?password=secret` }, 'url: must not hold'],
  [{ url: 'shop' }, 'looks like mysql://'],
  [{ timezone: 'Mars/Olympus' }, 'timezone'],
  [{ url: `mysql://${host}/shop?serverTimezone=Mars` }, 'serverTimezone "Mars"'],
  [{ policies: [{ table: 'customer' }] }, 'no such table'],
  [{ policies: [{ table: 'customers', hiddenColumns: ['fone'] }] }, 'no column fone'],
  [{ policies: [{ table: 'customers', rowFilter: 'area = 1' }] }, 'area'],
  [{ policies: [{ table: 'customers', rowfilter: 'id = 1' }] }, 'rowfilter'],
])('a source is not saved with a fault: %#', async (fields, text) => {
  await expect(add({ name: 'faulty', ...fields })).rejects.toMatchObject(
    refusal('invalid_request', text),
  );
  expect((await sources.list('name=faulty')).total).toBe(0);
});

test('the test reports the version, the tables and whether the account can write', async () => {
  const id = await add({ allowedTables: ['customers', 'ordres'] });
  const report = await sources.post(`${id}/test`);
  expect(report).toMatchObject({ success: true, canWrite: false, missingTables: ['ordres'] });
  expect(report.version).toMatch(/^(MariaDB|MySQL) \d/);
  expect(report.tables.sort()).toEqual(['customers', 'invoices', 'salaries']);

  expect(await sources.post('test', { ...connection, username, password })).toMatchObject({
    canWrite: true,
  });
  expect(await sources.post('test', { id, password: 'wrong' })).toMatchObject({
    success: false,
    message: expect.stringContaining('denied'),
  });
  expect((await sources.post('test', { id })).success).toBe(true);
});

test("a source is in its URL's time zone until another is chosen, which its test reports", async () => {
  const url = `${connection.url}${connection.url.includes('?') ? '&' : '?'}serverTimezone=Asia/Shanghai`;
  const id = await add({ url });
  const selectTime = async () =>
    (await sources.post(`${id}/query`, { sql: 'SELECT FROM_UNIXTIME(1785537000)' })).rows[0][0];
  expect((await sources.read(id)).timezone).toBeNull();
  expect(await selectTime()).toBe('2026-08-01 06:30:00');

  await client.call('PUT', '/agent/datasource', { id, timezone: 'UTC' });
  expect(await selectTime()).toBe('2026-07-31 22:30:00');
  expect(await sources.post(`${id}/test`)).toMatchObject({
    timezone: 'UTC',
    serverTimezone: 'Asia/Shanghai',
    timezoneMismatch: true,
    message: expect.stringContaining('the server is in Asia/Shanghai'),
  });

  const draft = { id, timezone: '', clear: ['timezone'] };
  expect((await sources.post('test', draft)).timezoneMismatch).toBe(false);
  await client.call('PUT', '/agent/datasource', { id, clear: ['timezone'] });
  expect(await selectTime()).toBe('2026-08-01 06:30:00');
  expect((await sources.post(`${id}/test`)).timezoneMismatch).toBe(false);
});

test('a new address or account needs the password again, also in a test', async () => {
  const id = await add();
  const again = refusal('invalid_request', 'password: give it again');
  await expect(sources.edit(id, { url: `mysql://${host}/other` })).rejects.toMatchObject(again);
  await expect(sources.post('test', { id, username: 'other' })).rejects.toMatchObject(again);
});

test("an administrator cannot reach the host, nor another account on the operator's server", async () => {
  const id = await add();
  const refused = refusal('address_refused');
  await expect(theirs.add(named())).rejects.toMatchObject(refused);
  await expect(theirs.post('test', connection)).rejects.toMatchObject(refused);
  await expect(theirs.edit(id, { username, password })).rejects.toMatchObject(refused);
  await expect(theirs.add({ ...named(), trusted: true })).rejects.toMatchObject(refused);
  await theirs.edit(id, { maxRows: 1 });
  expect(await theirs.post(`${id}/query`, { sql: 'SELECT id FROM customers' })).toMatchObject({
    truncated: true,
  });
});

test('a filter reaches a related table, unless the relationship is turned off', async () => {
  const id = await add({ policies: [byRegion] });
  const preview = (body) => sources.post(`${id}/policy-preview`, body);
  const { relationships, tables } = await preview({});
  const [{ from, to }] = relationships;
  expect(relationships).toMatchObject([{ fromTable: 'invoices', propagates: true }]);
  expect(tables[1].inheritedFilters).toMatchObject([
    { table: 'customers', through: [{ from, to }] },
  ]);
  await expect(preview({ userId: '999999' })).rejects.toMatchObject(refusal('not_found', 'userId'));
  const selectInvoices = () => sources.post(`${id}/query`, { sql: 'SELECT * FROM invoices' });
  expect((await selectInvoices()).filters).toEqual(['only the rows of invoices that you may see']);

  await expect(
    sources.edit(id, { relationships: [{ from: 'invoices.nope', to }] }),
  ).rejects.toMatchObject(refusal('invalid_request', 'no column nope'));
  await sources.edit(id, { relationships: [{ from, to, propagateFilters: false }] });
  expect((await preview({})).relationships).toMatchObject([
    { enabled: true, reason: 'turned_off' },
  ]);
  expect((await selectInvoices()).filters).toEqual([]);
});

test('a query is bound by the guard and the policies, and is audited', async () => {
  const id = await add({ policies: [byRegion] });
  const query = (sql: string, as = theirs) => as.post(`${id}/query`, { sql });
  expect((await query('SELECT * FROM customers')).rows).toEqual([[1, 'Eastshire']]);
  expect((await query('SELECT * FROM customers', sources)).rows).toEqual([]);
  await expect(query('SELECT * FROM salaries')).rejects.toMatchObject(refusal('table_not_allowed'));
  await expect(query('DELETE FROM customers')).rejects.toMatchObject(refusal('sql_refused'));

  const audit = recordsAt('/monitor/audit', client);
  const outcomes = async () =>
    (await audit.list(`target=datasource:${id}&isAsc=asc&orderByColumn=createTime`)).rows.map(
      ({ actorName, action, outcome }) => `${actorName} ${action} ${outcome}`,
    );
  await expect
    .poll(outcomes, { timeout: 10_000 })
    .toEqual([
      'admin datasource.create ok',
      'east sql.query ok',
      'admin sql.query ok',
      'east sql.query refused',
      'east sql.query refused',
    ]);
});

test('the catalogue lists every table, and a refresh finds a new column', async () => {
  const id = await add();
  const salaries = ({ tables }) => tables.find(({ name }) => name === 'salaries');
  expect(salaries(await sources.read(`${id}/catalogue`))).toMatchObject({
    allowed: false,
    columns: [{ name: 'amount' }],
  });
  await shop.connection.query('ALTER TABLE salaries ADD bonus INT');
  expect(salaries(await sources.post(`${id}/refresh`)).columns).toHaveLength(2);
});

test('descriptions reach the prompt, and samples leave it when turned off', async () => {
  const id = await add();
  const agentId = await agents.add({ dataSourceId: id });
  async function prompt() {
    model.script([{ text: 'Hello.' }]);
    await stack.ask('Customers by region', { agentId });
    return JSON.stringify(model.requests.at(-1).messages);
  }
  await expect.poll(prompt, { timeout: 10_000 }).toContain('Westshire');
  const descriptions = [{ table: 'customers', column: 'region', description: 'Sales territory' }];
  await sources.edit(id, { descriptions, sampleValues: false });
  expect(await prompt()).toContain('Sales territory');
  expect(await prompt()).not.toContain('Westshire');
  await expect(sources.remove(id)).rejects.toMatchObject(refusal('conflict', '"Shopkeeper"'));
});

test('a misspelled name reaches the prompt as stored, and the result says so', async () => {
  const agentId = await agents.add({ agentName: 'Speller', dataSourceId: await add() });
  const sql = "SELECT COUNT(*) AS customers FROM customers WHERE region = 'Westshire'";
  async function getAnnotations(question) {
    model.script([{ toolCalls: [{ name: 'SqlAgent', arguments: { sql, final: true } }] }]);
    return (await stack.ask(question, { agentId })).tables[0].annotations;
  }
  await expect
    .poll(() => getAnnotations('Customers in westshre'), { timeout: 10_000 })
    .toEqual([{ code: 'value_matched', message: '"westshre" was taken to mean "Westshire".' }]);
  expect(model.requests.at(-1).messages[0].content).toContain(
    '[["westshre","customers.region","Westshire"]]',
  );
  expect((await getAnnotations('Customers in westshire')) ?? []).toEqual([]);
  expect((await getAnnotations('Customers outside eastshre')) ?? []).toEqual([]);
});

test('the source named agent is in use by agents created without a source', async () => {
  const id = await add({ name: 'agent' });
  await expect(add({ name: 'agent' })).rejects.toMatchObject(refusal('conflict', 'already exists'));
  const agentId = await agents.add({ agentName: 'Implicit' });
  await expect(sources.remove(id)).rejects.toMatchObject(refusal('conflict', '"Implicit"'));
  await agents.remove(agentId);
  await sources.remove(id);
});
