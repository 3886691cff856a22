import { readdirSync, readFileSync } from 'node:fs';
import type { TestStack } from '@tallybus/cli/test-stack';

function threadMs(path: string): number {
  try {
    return Number.parseInt(readFileSync(`${path}/schedstat`, 'utf8'), 10) / 1e6;
  } catch {
    // The thread has just ended.
    return 0;
  }
}

/** A clock of the milliseconds that this process and the stack's MySQL have run. Linux only. */
export async function getCpuClock({ store }: TestStack): Promise<() => number> {
  const [rows] = await store.pool.query({ sql: 'SELECT @@pid_file', rowsAsArray: true });
  const threads = `/proc/${readFileSync(String(rows), 'utf8').trim()}/task`;
  return () => {
    const { user, system } = process.cpuUsage();
    const server = readdirSync(threads).map((thread) => threadMs(`${threads}/${thread}`));
    return server.reduce((sum, ms) => sum + ms, (user + system) / 1000);
  };
}
