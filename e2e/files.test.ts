import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseDocuments } from '@tallybus/cli/files/parse-documents';
import { sendDocuments } from '@tallybus/cli/files/send-documents';
import { writeDocuments } from '@tallybus/cli/files/write-documents';
import { startCommand } from '@tallybus/cli/test-command';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';

const [stack, database] = await Promise.all([startDemoStack(), createPrivateDatabase()]);
afterAll(() => Promise.all([stack.stop(), database.drop()]));
const { client } = stack;
await database.connection.query(`CREATE TABLE visits (id INT PRIMARY KEY, site VARCHAR(9), cost INT);
  INSERT INTO visits VALUES (1, '007', 5), (2, '007', 6), (3, '7', 70)`);
const { username, password } = await database.createReader();
const env = { SECRET: password };

const visits = `kind: agent
name: Visits
source: clinic
reports: [visits]
---
kind: report
name: visits
source: clinic
definition:
  table: visits
  where: {site: 007}
  metrics:
    cost:
      aggregate: sum
      column: cost
---
kind: example
source: clinic
question: How many visits?
sql: SELECT COUNT(*) FROM visits
---
kind: workflow
name: count
agent: Visits
definition:
  steps:
    - id: count
      kind: sql
      sql: SELECT MAX(id) FROM visits
---
kind: source
name: clinic
url: mysql://${new URL(database.url).host}/${database.name}
username: ${username}
password: !env SECRET
allowedTables: [visits]
`;

const apply = (text, dryRun = false, caller = client) =>
  sendDocuments(caller, parseDocuments(text, 'a.yaml', env), dryRun);
const actions = async (text, dryRun?) =>
  (await apply(text, dryRun)).outcomes.map(({ action, fields }) => [action, ...fields].join(' '));
const exported = async () => writeDocuments(await client.call('GET', '/agent/config/export'));
const before = await exported();

test('a dry run checks everything on a source that is not stored, and stores nothing', async () => {
  expect(await actions(visits, true)).toEqual(Array(5).fill('created'));
  expect(await exported()).toBe(before);
});

test.each([
  ['column: cost', 'column: price', 'a.yaml:13: definition.metrics.cost: "visits" has no column'],
  ['column: cost', 'colum: cost', 'a.yaml:15: definition.metrics.cost: Unrecognized key'],
  ['table: visits', 'table: staff', 'a.yaml:10: definition.table: The table "staff"'],
  ['reports: [visits]', 'reports: [visit]', 'a.yaml:4: reports: there is no report "visit"'],
  ['reports: [visits]', 'reports: []', 'a.yaml:1: model: required unless there is a report'],
  ['MAX(id)', 'MAX(ids)', 'a.yaml:29: definition.steps.0.sql: '],
  ['COUNT(*)', 'COUNT(who)', 'a.yaml:17: Unknown column'],
  ['allowedTables:', 'polices: []\nallowedTables:', 'a.yaml:36: polices: there is no such field'],
  ['kind: example', 'kind: sample', 'a.yaml:17: kind: must be one of source, example'],
  ['name: Visits', 'name: ""', 'a.yaml:2: name: Too small'],
  [
    '---\n',
    '---\nkind: agent\nname: visits\nreports: [sales]\n---\n',
    'a.yaml:6: "visits" is described twice',
  ],
])('%j as %j is refused at its line, and nothing is stored', async (right, wrong, message) => {
  await expect(apply(visits.replace(right, wrong))).rejects.toThrow(message);
  expect(await exported()).toBe(before);
});

test('records are created in any order, work, and are left alone the second time', async () => {
  const { outcomes } = await apply(visits);
  const { tables } = await stack.ask('cost', { agentId: outcomes[3].id });
  expect(tables[0].rows).toEqual([['11']]);

  const audited = () => client.call('GET', '/monitor/audit/list?action=datasource.update');
  expect(await actions(visits)).toEqual(Array(5).fill('unchanged'));
  expect(await audited()).toMatchObject({ total: 0 });
});

test('a field that is left out returns to its default, unless it limits access', async () => {
  const policies = 'policies: [{table: visits, rowFilter: "id > 1"}]\n';
  expect((await actions(`${visits}maxRows: 5\n${policies}`))[0]).toBe('changed policies maxRows');
  await expect(apply(visits)).rejects.toThrow('a.yaml:31: "clinic" is limited by policies');
  expect((await actions(`${visits}policies: null`))[0]).toBe('changed policies maxRows');
});

test('each record needs the permission that the API asks for', async () => {
  const permissions = ['agent:config:apply', 'agent:config:export', 'agent:report:edit'];
  await client.call('POST', '/system/role', { roleKey: 'editor', roleName: 'Editor', permissions });
  const editor = await stack.addUser('editor', { roles: ['editor'] });
  await expect(apply(visits, true, editor)).rejects.toThrow('permission agent:datasource:edit');
  await expect(editor.call('GET', '/agent/config/export')).rejects.toThrow('permission');
  expect((await apply(visits.split('---')[1], false, editor)).outcomes).toHaveLength(1);
});

test('the commands export without secrets, and apply that file with no change', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'tallybus-files-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const run = (command, ...args) =>
    startCommand([command, '--url', stack.url, ...args], { TALLYBUS_API_KEY: client.token })
      .finished;

  const { stdout: text } = await run('export');
  expect(text).toContain('model: scripted');
  expect(text).toContain('# password: !env CLINIC_PASSWORD');
  expect(text).not.toContain(password);
  writeFileSync(join(folder, 'all.yml'), `\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');

  const { stdout, code } = await run('apply', folder);
  const lines = stdout.trim().split('\n');
  expect(code).toBe(0);
  expect(lines).toHaveLength(text.split('---\n').length);
  expect(lines.filter((line) => !line.startsWith('unchanged'))).toEqual([]);
});
