import { type ChildProcess, spawn } from 'node:child_process';

/**
 * A watcher waits for the pipe from this process to close, which even `kill -9` causes, and then
 * signals its own process group. The program itself takes over the shell's pid.
 */
const tether = 'exec 9<&0 </dev/null; (read _ <&9; kill -TERM 0) >/dev/null 2>&1 & exec "$@" 9<&-';

interface TetherOptions {
  env: NodeJS.ProcessEnv;
  /** The file descriptor that takes its stdout and stderr. */
  output: number;
  cwd?: string;
  /** Gives a Node program `process.send`. */
  ipc?: boolean;
}

/**
 * Starts a program that cannot outlive this process. It has its own process group, so Ctrl-C
 * reaches only this process, which then stops things in order.
 */
export function spawnTethered(
  command: string[],
  { env, output, cwd, ipc }: TetherOptions,
): ChildProcess {
  return spawn('/bin/sh', ['-c', tether, 'tallybus', ...command], {
    env,
    cwd,
    detached: true,
    stdio: ['pipe', output, output, ipc ? 'ipc' : 'ignore'],
  });
}

export function hasExited(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

/** Resolves once the process is gone. One that ignores the signal for 30 seconds is killed. */
export async function endProcess(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
  if (hasExited(child)) return;
  const exited = new Promise((resolve) => child.once('exit', resolve));
  const lastResort = setTimeout(() => child.kill('SIGKILL'), 30_000);
  child.kill(signal);
  await exited;
  clearTimeout(lastResort);
}
