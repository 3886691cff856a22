import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Environment } from '@tallybus/runtime/settings';
import { hasExited, spawnTethered } from '@tallybus/servers/tethered-process';

/** Runs this same Node, and waits for the program's first message. */
export async function startNode(
  args: string[],
  env: Environment = {},
): Promise<{ child: ChildProcess; greeting: unknown }> {
  const options = { env: { PATH: process.env.PATH, ...env }, output: process.stderr.fd, ipc: true };
  const child = spawnTethered([process.execPath, ...args], options);
  const [greeting] = await Promise.race([once(child, 'message'), once(child, 'exit')]);
  if (hasExited(child)) throw new Error(`${args.join(' ')} did not start.`);
  return { child, greeting };
}
