import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { packagePath } from '@tallybus/runtime/package-path';
import type { Environment } from '@tallybus/runtime/settings';

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface TestCommand {
  child: ChildProcess;
  /** What it has printed so far. */
  output: { stdout: string; stderr: string };
  finished: Promise<Finished>;
}

/** Starts the built command, with none of the developer's own Tallybus settings. For tests only. */
export function startCommand(args: string[], env: Environment, cwd?: string): TestCommand {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(TALLYBUS|AGENT|OTEL)_/.test(name),
  );
  const child = spawn(process.execPath, [packagePath('cli/dist/node/tallybus.js'), ...args], {
    env: { ...Object.fromEntries(inherited), ...env },
    cwd,
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      output[name] += text;
    });
  }
  return { child, output, finished: once(child, 'close').then(([code]) => ({ code, ...output })) };
}
