import { openSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DataDirectory } from '@tallybus/cli/stack/data-directory';
import { TallybusClient } from '@tallybus/client/client';
import { packagePath } from '@tallybus/runtime/package-path';
import { endProcess, hasExited, spawnTethered } from '@tallybus/servers/tethered-process';
import type { Rig } from '../rig.ts';
import { servicesUnder } from '../usage.ts';
import type { BarOption } from '../workload.ts';
import { type Answer, type Contender, repeat } from './contender.ts';

export const bundle = packagePath('cli/dist/node/tallybus.js');
const socketCount = 32;

export interface Tallybus extends Contender {
  url: string;
  client: TallybusClient;
  prepare(runs: number): Promise<void>;
  /** A conversation that `prepare` opened. */
  takeSession(): string;
  ask(question: string, agentId?: string): Promise<Answer>;
}

interface UpOptions {
  split?: boolean;
  /** Where the process leaves a CPU profile when it stops. */
  profile?: string;
}

/** The built `tallybus up`, on the rig's servers. */
export async function startUp(rig: Rig, { split, profile }: UpOptions = {}): Promise<Tallybus> {
  const env = { ...rig.env, PATH: process.env.PATH, TALLYBUS_DATA_DIR: join(rig.folder, 'up') };
  const profiling = profile ? ['--cpu-prof', `--cpu-prof-dir=${profile}`] : [];
  const command = [process.execPath, ...profiling, bundle, 'up', ...(split ? ['--split'] : [])];
  const output = openSync(join(rig.folder, 'up.log'), 'a');
  const child = spawnTethered(command, { env, output });
  const folder = new DataDirectory(env);
  while (!folder.readConnectionInfo()) {
    if (hasExited(child)) throw new Error('Tallybus did not start.');
    await sleep(20);
  }
  const pid = Number(child.pid);
  return connectTo(rig, String(folder.readConnectionInfo()?.url), {
    name: split ? 'Tallybus --split' : 'Tallybus',
    pids: { node: pid, ...servicesUnder(pid) },
    stop: () => endProcess(child, 'SIGTERM'),
  });
}

/** Asks through WebSockets, each question in a conversation of its own. */
export async function connectTo(
  rig: Rig,
  url: string,
  { name, pids, stop }: Pick<Contender, 'name' | 'pids' | 'stop'>,
): Promise<Tallybus> {
  const client = new TallybusClient({ url });
  await client.login('admin', String(rig.env.TALLYBUS_ADMIN_PASSWORD));
  const askers = Array.from(
    { length: socketCount },
    () => new TallybusClient({ url, token: client.token }),
  );
  const sessions: string[] = [];
  const takeSession = (): string => String(sessions.pop());
  let asked = 0;

  return {
    name,
    modelCalls: 1,
    pids: { ...pids, ...rig.pids },
    url,
    client,
    takeSession,
    prepare: (runs) =>
      repeat(runs - sessions.length, 16, async () => sessions.push(await client.createSession())),
    async ask(content, agentId = rig.agentIds.model) {
      const asker = askers[asked++ % socketCount] as TallybusClient;
      const start = performance.now();
      const answer: Answer = { chartMs: Number.NaN };
      for await (const event of await asker.ask({ content, agentId, sessionId: takeSession() })) {
        if (event.type === 'chart') {
          answer.chartMs = performance.now() - start;
          answer.option = event.option as unknown as BarOption;
        }
        if (event.type === 'run.finished' && event.status !== 'completed') {
          throw new Error(`A run ended as ${event.status}: ${event.error?.message}`);
        }
      }
      return answer;
    },
    stop() {
      for (const asker of askers) asker.close();
      return stop();
    },
  };
}
