import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { startCommand } from '../test-command.ts';
import { startTestStack } from '../test-stack.ts';

const stack = await startTestStack();
const home = mkdtempSync(join(tmpdir(), 'tallybus-remote-'));
afterAll(async () => {
  rmSync(home, { recursive: true, force: true });
  await stack.stop();
});
const { key } = await stack.client.call('POST', '/system/apikey', { name: 'terminal' });
const remote = ['--url', `${stack.url}/`];

function run(args: string[], { input = '', apiKey = key } = {}) {
  const { child, finished } = startCommand(args, { TALLYBUS_API_KEY: apiKey }, home);
  child.stdin.end(input);
  return finished;
}

test('asks a remote gateway and continues, without colour in a pipe', async () => {
  const first = await run(['ask', ...remote, 'Paid sales by region for August 2026']);
  expect(first).toMatchObject({ code: 0, stderr: '', stdout: expect.stringMatching(/华东 +4000/) });
  expect(first.stdout).not.toContain('\u001b');
  const next = await run(['ask', ...remote, '--continue', 'Use July instead']);
  expect(next.stdout).toMatch(/华南 +8888/);
});

test('chat keeps one conversation until /new', async () => {
  const input =
    'Paid sales by region for August 2026\n\nUse July instead\n/new\nHello\n/exit\nNo\n';
  const before = (await stack.client.resource('/system/session').list()).total;
  const { code, stdout } = await run(['chat', ...remote], { input });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/华东 +4000.*华南 +8888/s)]);
  expect((await stack.client.resource('/system/session').list()).total).toBe(before + 2);
});

test('runs a workflow with its inputs', async () => {
  await stack.client.resource('/agent/workflow').create({
    name: 'Echo',
    agentId: stack.demoAgentId,
    definition: {
      inputs: { word: { type: 'text' } },
      steps: [{ id: 'say', kind: 'answer', text: 'You said {{inputs.word}}' }],
    },
  });
  const [given, missing] = await Promise.all([
    run(['ask', ...remote, '--workflow', 'echo', '--input', 'word=a=b']),
    run(['ask', ...remote, '--workflow', 'echo']),
  ]);
  expect(given).toMatchObject({ code: 0, stdout: expect.stringContaining('You said a=b') });
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining('word is required') });
});

test.concurrent.each([
  [['--version'], 0, manifest.version],
  [['ask', '--help'], 0, 'Examples'],
  [['ask', ...remote, '--agent', 'Nobody', 'Hello'], 1, 'Sales Report'],
  [['ask', '--jsno', 'Hello'], 2, '--json'],
  [['ask'], 2, 'question'],
  [['ask', '--input', 'a=b', 'Hello'], 2, '--workflow'],
  [['apply', 'absent.yaml'], 2, 'absent.yaml'],
  [['eval', 'absent.jsonl'], 2, 'absent.jsonl'],
  [['export', ...remote, 'absent/all.yaml'], 2, 'absent/all.yaml'],
  [['ask', ...remote, 'Hello'], 3, 'Log in', 'wrong'],
])('%j exits with %i', async (args, expected, words, apiKey) => {
  const { code, stdout, stderr } = await run(args, typeof apiKey === 'string' ? { apiKey } : {});
  expect([code, stdout + stderr]).toEqual([expected, expect.stringContaining(words)]);
});
