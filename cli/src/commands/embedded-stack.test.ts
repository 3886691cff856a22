import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isRunning } from '@tallybus/servers/process-identity';
import { findProgram, serverKinds } from '@tallybus/servers/programs';
import { startScriptedModel } from '@tallybus/testing/scripted-model';
import { waitUntil } from '@tallybus/testing/wait-until';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { startCommand } from '../test-command.ts';

const question =
  'Show paid sales by region for August 2026, sorted by amount descending, as a bar chart in CNY yuan';
const august = /华东 +4000\.00\n华南 +2400\.00\n华北 +2000\.00\n西部 +1200\.00\n/;

const home = mkdtempSync(join(tmpdir(), 'tallybus-command-'));
const data = join(home, `报表 ${'long '.repeat(25)}folder`);
const env = { TALLYBUS_DATA_DIR: data, TALLYBUS_PORT: '0' };
afterAll(() => rmSync(home, { recursive: true, force: true }));

const run = (args: string[], extra = {}) => startCommand(args, { ...env, ...extra }, home).finished;
const servers = () =>
  serverKinds.map((kind) => JSON.parse(readFileSync(join(data, kind, 'process.json'), 'utf8')));

async function up(...args: string[]) {
  const command = startCommand(['up', ...args], env);
  onTestFinished(async () => {
    command.child.kill();
    await command.finished;
  });
  await waitUntil(() => expect(command.output.stdout, command.output.stderr).toContain('ready'));
  return { ...command, url: /http:\S+/.exec(command.output.stdout)[0] };
}

async function loginStatus(url: string, password: string) {
  const response = await fetch(`${url}/auth/login`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ username: 'admin', password }),
  });
  return response.status;
}

// One data folder goes through all of these in turn, which is what proves that it keeps its data.
describe.runIf(serverKinds.every((kind) => findProgram(kind)))('the embedded stack', () => {
  let password: string;

  test('answers two first questions at once, shows one password and leaves nothing running', async () => {
    const [chart, json] = await Promise.all([
      run(['ask', question, '--chart', 'sales.svg']),
      run(['ask', '--json', 'Paid sales by region for July 2026']),
    ]);

    expect(chart).toMatchObject({ code: 0, stdout: expect.stringMatching(august) });
    expect(chart.stdout).toMatch(/SELECT[\s\S]+华东 +4000\.00 │█+/);
    expect(readFileSync(join(home, 'sales.svg'), 'utf8')).toMatch(/^<svg[\s\S]+华东/);
    const events = json.stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(events.find(({ type }) => type === 'table').result.rows).toEqual([['华南', '8888.00']]);
    expect(events.at(-1)).toMatchObject({ type: 'run.finished', status: 'completed' });

    const shown = [...(chart.stderr + json.stderr).matchAll(/password: (\S+)/g)];
    expect(shown).toHaveLength(1);
    password = shown[0][1];
    expect(servers().filter(isRunning)).toEqual([]);
    expect(statSync(join(data, 'secret-key')).mode & 0o777).toBe(0o600);
  });

  test('keeps its data, serves other commands, and takes its servers along when killed', async () => {
    const stack = await up();
    expect(stack.output.stderr).not.toContain('password');
    expect(await loginStatus(stack.url, password)).toBe(200);

    const [second, unknown, elsewhere, reset] = await Promise.all([
      run(['up']),
      run(['ask', '--agent', 'Nobody', 'hello']),
      run(['ask', 'How many orders?'], { AGENT_DB_URL: 'mysql://reader@127.0.0.1:1/shop' }),
      run(['reset-password', 'admin']),
    ]);
    expect(elsewhere).toMatchObject({ code: 2, stdout: '' });
    expect(elsewhere.stderr).toContain('keeps its own');
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });
    expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining('Sales Report') });
    password = /now: (\S+)/.exec(reset.stdout)[1];

    stack.child.kill('SIGKILL');
    await waitUntil(() => expect(servers().filter(isRunning)).toEqual([]));
  });

  test('restarts a split service that dies', async () => {
    const stack = await up('--split');
    const getPids = (service: string) =>
      [...stack.output.stderr.matchAll(new RegExp(`"${service}","childPid":(\\d+)`, 'g'))].map(
        ([, pid]) => Number(pid),
      );
    await waitUntil(() => expect(getPids('gateway')).toHaveLength(1));
    process.kill(getPids('gateway')[0], 'SIGKILL');
    await waitUntil(() => expect(getPids('gateway')).toHaveLength(2));

    expect(await loginStatus(stack.url, password)).toBe(200);
    expect((await run(['ask', question])).stdout).toMatch(august);

    stack.child.kill('SIGSTOP');
    for (const { pid } of servers()) process.kill(pid, 'SIGKILL');
    stack.child.kill('SIGKILL');
  });

  test('recovers after everything was killed, and continues with a model set later', async () => {
    const model = await startScriptedModel([{ text: 'East \u001b[Jleads.' }]);
    onTestFinished(model.stop);
    const settings = { TALLYBUS_MODEL: 'scripted', TALLYBUS_MODEL_URL: model.url };

    const { code, stdout } = await run(['ask', '--continue', 'Who leads?'], settings);

    expect(code).toBe(0);
    expect(stdout).toContain('East \\u001b[Jleads.');
    expect(JSON.stringify(model.requests[0].messages)).toContain(question);
  });

  test('restores a backup in a new directory, and does not replace a missing key', async () => {
    const restored = { TALLYBUS_DATA_DIR: join(home, 'restored') };
    expect((await run(['backup', 'backup.gz'])).code).toBe(0);
    mkdirSync(restored.TALLYBUS_DATA_DIR);
    renameSync(join(data, 'secret-key'), join(restored.TALLYBUS_DATA_DIR, 'secret-key'));

    const [keyless, restore] = await Promise.all([
      run(['migrate']),
      run(['restore', 'backup.gz'], restored),
    ]);

    expect(keyless).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('secret-key is missing'),
    });
    expect(existsSync(join(data, 'secret-key'))).toBe(false);
    expect(restore.code, restore.stderr).toBe(0);
    const { stdout, stderr } = await run(['ask', question], {
      ...restored,
      TALLYBUS_MODEL: 'none',
    });
    expect(stdout, stderr).toMatch(august);
    expect(stderr).not.toContain('password');
  });
});
