import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startDatabase } from './database.ts';
import { startNatsCluster } from './nats.ts';
import { identifyProcess, isRunning } from './process-identity.ts';
import { findProgram, serverKinds } from './programs.ts';
import { startRedis } from './redis.ts';

const home = mkdtempSync(join(tmpdir(), 'tallybus-servers-'));
afterAll(() => rmSync(home, { recursive: true, force: true }));

async function query(url: string, sql: string) {
  const connection = await createConnection({ uri: url, multipleStatements: true });
  return (await connection.query(sql).finally(() => connection.end()))[0];
}

describe.runIf(serverKinds.every((kind) => findProgram(kind)))('private servers', () => {
  test('the database keeps a commit and its port through a crash, and has no open account', async () => {
    const folder = join(home, 'a long name '.repeat(12), '数据');
    const server = await startDatabase({ folder });
    onTestFinished(() => server.kill());
    const { url } = server;
    await query(url, "CREATE DATABASE d; CREATE TABLE d.T (v text); INSERT d.T VALUES ('华东😀')");

    await server.kill();
    await server.start();

    expect(await query(url, 'SELECT v FROM d.t')).toEqual([{ v: '华东😀' }]);
    expect(await query(url, "SELECT 1 FROM mysql.user WHERE user IN ('', 'root')")).toEqual([]);
    await expect(query(url.replace(/:\w+@/, '@'), 'SELECT 1')).rejects.toThrow(/denied/);
    expect(statSync(join(folder, 'accounts.sql')).mode & 0o777).toBe(0o600);
  });

  test('a server moves when its port was taken, and keeps its password', async () => {
    const folder = join(home, 'moving');
    const first = await startRedis({ folder });
    await first.stop();
    const squatter = createServer().listen(first.port, '127.0.0.1');
    onTestFinished(() => void squatter.close());
    await once(squatter, 'listening');

    const second = await startRedis({ folder });
    onTestFinished(() => second.kill());

    expect(second.port).not.toBe(first.port);
    expect(new URL(second.url).password).toBe(new URL(first.url).password);
  });

  test('a leftover server is ended, but a process that only has its pid is not', async () => {
    const folder = join(home, 'leftover');
    const leftover = await startRedis({ folder });
    const second = await startRedis({ folder });
    await vi.waitFor(() => expect(leftover.running).toBe(false));
    await second.kill();

    const bystander = spawn('sleep', ['600']);
    onTestFinished(() => void bystander.kill());
    const file = join(folder, 'process.json');
    const record = JSON.parse(readFileSync(file, 'utf8'));
    writeFileSync(file, JSON.stringify({ ...record, pid: bystander.pid, started: 'earlier' }));
    await (await startRedis({ folder })).kill();

    expect(isRunning(identifyProcess(bystander.pid))).toBe(true);
  });

  test('three NATS nodes elect a JetStream leader', async () => {
    const folder = join(home, 'cluster');
    const nodes = await startNatsCluster({ folder });
    onTestFinished(async () => void (await Promise.all(nodes.map((node) => node.kill()))));
    const logs = () =>
      nodes.map((_, n) => readFileSync(join(folder, `node${n}/server.log`), 'utf8'));
    await vi.waitFor(() => expect(logs().join()).toContain('new metadata leader'), 50_000);
  });
});
