import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** The system gives a pid out again, but never with the same start time. */
export interface ProcessIdentity {
  pid: number;
  started: string | undefined;
}

export function identifyProcess(pid: number): ProcessIdentity {
  return { pid, started: process.platform === 'linux' ? startFromProc(pid) : startFromPs(pid) };
}

export function isRunning({ pid, started }: ProcessIdentity): boolean {
  return started !== undefined && identifyProcess(pid).started === started;
}

function startFromProc(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // Fields 3 (state), 20 (threads) and 22 (start time) of proc(5), which follow the name.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (fields[0] === 'Z' && fields[17] === '1') return undefined;
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${fields[19]}`;
  } catch {
    return undefined;
  }
}

function startFromPs(pid: number): string | undefined {
  const { stdout } = spawnSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  return stdout.trim() || undefined;
}
