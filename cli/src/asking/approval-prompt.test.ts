import { PassThrough } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { ApprovalPrompt } from './approval-prompt.ts';

const asked = {
  type: 'approval',
  runId: 'r',
  callId: 'c',
  tool: 'pay\u001b[2J',
  arguments: { to: 'A' },
};

function prompt() {
  const terminal = { input: new PassThrough(), output: new PassThrough() };
  const approve = vi.fn(async () => {});
  return { ...terminal, approve, approvals: new ApprovalPrompt({ approve }, terminal) };
}

test.each([
  ['y\n', true],
  [' YES \n', true],
  ['\n', false],
  ['yesterday\n', false],
  ['', false],
])('the answer %j approves: %s', async (typed, approved) => {
  const { input, output, approve, approvals } = prompt();
  approvals.follow(asked);
  input.end(typed);
  await vi.waitFor(() => expect(approve).toHaveBeenCalledWith('r', 'c', approved), {
    interval: 5,
    timeout: 20_000,
  });
  expect(String(output.read())).toBe('pay\\u001b[2J {"to":"A"}\nApprove? [y/N] ');
});

test('a question that was settled elsewhere takes no answer', async () => {
  const { input, approve, approvals } = prompt();
  approvals.follow(asked);
  approvals.follow({ type: 'approval.resolved' });
  approvals.follow({ ...asked, callId: 'next' });
  input.end('y\n');
  await vi.waitFor(() => expect(approve.mock.calls).toEqual([['r', 'next', true]]), {
    interval: 5,
    timeout: 20_000,
  });
});

test('without a terminal nobody can approve', () => {
  expect(prompt().approvals.canApprove).toBe(false);
});
