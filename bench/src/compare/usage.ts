// CPU time and memory as Linux accounts for them, so every thread and the kernel's share count.
import { readdirSync, readFileSync } from 'node:fs';

/** Milliseconds of CPU, by service, peer or server. */
export type Cpu = Record<string, number>;

export const servers = ['mysql', 'nats', 'redis', 'postgres'];

interface Process {
  pid: number;
  parent: number;
  cpuMs: number;
}

const msPerTick = 10;

function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function listProcesses(): Process[] {
  return readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .map((pid) => {
      // From field 3 of proc(5): 4 is the parent, 14 to 17 its own time and its ended children's.
      const fields = read(pid, 'stat')
        .replace(/^.*\) /s, '')
        .split(' ')
        .map(Number);
      return { pid, parent: fields[1] ?? 0, cpuMs: sum(fields.slice(11, 15)) * msPerTick };
    });
}

function getFamily(root: number, all: Process[]): Process[] {
  const children = all.filter(({ parent }) => parent === root);
  const itself = all.filter(({ pid }) => pid === root);
  return [...itself, ...children.flatMap(({ pid }) => getFamily(pid, all))];
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function getParent(pid: number): number {
  return listProcesses().find((process) => process.pid === pid)?.parent as number;
}

/** The `tallybus serve` processes below this one, by the service that they run. */
export function servicesUnder(root: number): Record<string, number> {
  const named = getFamily(root, listProcesses()).flatMap(({ pid }) => {
    const [program, ...args] = read(pid, 'cmdline').split('\0').filter(Boolean);
    const [command, name] = args.slice(-2);
    return program === process.execPath && command === 'serve' ? [[name, pid]] : [];
  });
  return Object.fromEntries(named);
}

/** Each process counts with its descendants, except those that are named themselves. */
export async function cpuDuring(
  pids: Record<string, number>,
  work: () => Promise<unknown>,
): Promise<Cpu> {
  const sample = (): Cpu => {
    const all = listProcesses();
    const named = Object.values(pids);
    const spent = (root: number): number => {
      const unnamed = all.filter(({ pid }) => pid === root || !named.includes(pid));
      return sum(getFamily(root, unnamed).map(({ cpuMs }) => cpuMs));
    };
    return mapValues(pids, spent);
  };
  const before = sample();
  await work();
  return mapValues(sample(), (after, name) => after - (before[name] ?? 0));
}

export function mapValues(cpu: Cpu, change: (value: number, name: string) => number): Cpu {
  return Object.fromEntries(Object.entries(cpu).map(([name, ms]) => [name, change(ms, name)]));
}

export function residentMb(pid: number): number {
  return Number(/VmRSS:\s*(\d+)/.exec(read(pid, 'status'))?.[1]) / 1024;
}
