import { readdirSync, readFileSync } from 'node:fs';

const tickMs = 10;

/** The CPU time so far of a process and its descendants, in ms, by program. Linux only. */
export function familyCpu(pid = String(process.pid)): [string, number][] {
  const read = (file: string): string => readFileSync(`/proc/${pid}/${file}`, 'utf8');
  const [, name = '', fields = ''] = /\((.*)\) (.*)/.exec(read('stat')) ?? [];
  const [user = 0, system = 0] = fields.split(' ').slice(11, 13).map(Number);
  const worker = /([\w-]+)\.worker\.js/.exec(read('cmdline'))?.[1];
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => read(`task/${task}/children`).match(/\d+/g) ?? [],
  );
  return [
    [`${worker ?? name} ${pid}`, (user + system) * tickMs],
    ...children.flatMap((child) => familyCpu(child)),
  ];
}
