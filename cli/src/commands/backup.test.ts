import { randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { verifyBackupFile } from '@tallybus/store/backup/backup-file';
import { writeBackup } from '@tallybus/store/backup/write-backup';
import { migrate } from '@tallybus/store/migrate';
import { Store } from '@tallybus/store/store';
import { models } from '@tallybus/store/tables/models';
import { runs } from '@tallybus/store/tables/runs';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { afterAll, expect, test } from 'vitest';
import { startCommand } from '../test-command.ts';

const directory = mkdtempSync(join(tmpdir(), 'tallybus-backup-'));
const path = join(directory, 'backup.jsonl.gz');
const [source, target] = await Promise.all([createPrivateDatabase(), createPrivateDatabase()]);
const getEnv = ({ url }, key = 'k') => ({
  TALLYBUS_DATABASE_URL: url,
  TALLYBUS_SECRET_KEY: key.repeat(32),
});
const store = new Store(getEnv(source));
afterAll(async () => {
  await store.close();
  await Promise.all([source.drop(), target.drop()]);
  rmSync(directory, { recursive: true });
});

await migrate(store);
const tenantId = '000000';
await store.db.insert(runs).values(
  ["'\\\0\r\n\u2028😀华", '', "'".repeat(3_000_000), ...Array(300).fill('text')].map(
    (answer, index) => ({
      ...{ id: `run${index}`, tenantId, userId: '18446744073709551615', sessionId: '1' },
      ...{ requestId: `r${index}`, traceId: 't', question: 'NULL', answer, createTime: new Date() },
    }),
  ),
);
await source.connection.query('SET sql_mode = "", foreign_key_checks = 0');
await source.connection.query('INSERT INTO knowledge_files SET bytes = ?', [randomBytes(5000)]);
await source.connection.query(
  'INSERT INTO ?? SET sealed_key = ?, tenant_id = ?, create_time = NOW(), update_time = NOW()',
  ['models', store.secrets.seal('model-key'), tenantId],
);

const runCommand = (args, env) => startCommand(args, env).finished;
const selectAll = async ({ connection }, table) =>
  (await connection.query({ sql: `SELECT * FROM ${table}`, supportBigNumbers: true }))[0];
const countTables = async ({ connection }) => (await connection.query('SHOW TABLES'))[0].length;

test('backup writes a private file, and does not overwrite one', async () => {
  const { code, stdout, stderr } = await runCommand(['backup', path], getEnv(source));
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toContain('verified');
  expect(statSync(path).mode & 0o777).toBe(0o600);
  await expect(writeBackup(store, path)).rejects.toThrow('already exists');
  const unwritablePath = join(directory, 'absent', 'backup');
  await expect(writeBackup(store, unwritablePath)).rejects.toThrow(/no file was kept.*ENOENT/);
  expect(existsSync(unwritablePath)).toBe(false);
});

const editText = (edit) => (bytes) => gzipSync(edit(gunzipSync(bytes).toString()));
test.each([
  ['cut in half', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['without its last byte', (bytes) => bytes.subarray(0, -1)],
  ['that is empty', () => ''],
  ['of SQL', () => '-- MySQL dump\n'],
  ['cut between lines', editText((text) => text.slice(0, text.indexOf('{"type":"trailer"')))],
  ['with a changed value', editText((text) => text.replace('run7', 'run8'))],
  ['without one row', editText((text) => text.replace(/^\{"type":"row".*\n/m, ''))],
])('a file %s is refused', async (_name, damage) => {
  const damagedPath = join(directory, 'damaged');
  writeFileSync(damagedPath, damage(readFileSync(path)));
  await expect(verifyBackupFile(damagedPath)).rejects.toThrow('is not a complete file');
});

test('restore with another key leaves the database empty', async () => {
  const { code, stderr } = await runCommand(['restore', path], getEnv(target, 'x'));
  expect(stderr).toContain("does not open the backup's secrets in models");
  expect([code, await countTables(target)]).toEqual([1, 0]);
});

test('restore gives the same rows, and never overwrites them', async () => {
  expect(await runCommand(['restore', path], getEnv(target))).toMatchObject({
    code: 0,
    stderr: '',
  });
  const again = await runCommand(['restore', path], getEnv(target));
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining('not empty') });
  for (const table of ['runs', 'knowledge_files', 'models', 'tenants', '__drizzle_migrations']) {
    expect(await selectAll(target, table)).toEqual(await selectAll(source, table));
  }
});

test('reseal --discard-unreadable deletes the secrets of a lost key', async () => {
  const { code, stdout } = await runCommand(
    ['reseal', '--discard-unreadable'],
    getEnv(source, 'x'),
  );
  expect([code, stdout]).toEqual([0, expect.stringContaining('Discarded the secret of models')]);
  expect(await store.db.select({ key: models.sealedKey }).from(models)).toEqual([{ key: null }]);
});
