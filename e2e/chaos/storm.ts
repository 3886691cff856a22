import { setTimeout as sleep } from 'node:timers/promises';
import { type Asked, ask } from './asker.ts';
import type { Fault, Strike } from './faults.ts';
import type { Scene } from './scene.ts';
import { judge } from './verdict.ts';

/** A wave of questions is spread over this long, and its fault strikes two thirds in. */
const waveMs = 1500;
const settleMs = 120_000;

/** Sends the runs in waves, strikes in the midst of each, and gives what went wrong. */
export async function storm(scene: Scene, runs: number, faults: Fault[]): Promise<string[]> {
  const sessionIds: string[] = [];
  while (sessionIds.length < runs) sessionIds.push(await scene.client.createSession());

  const asking: Promise<Asked>[] = [];
  const strikes: Strike[] = [];
  for (const [index, fault] of faults.entries()) {
    const first = asking.length;
    const wave = sessionIds.slice(first, Math.round((runs * (index + 1)) / faults.length));
    for (const [place, sessionId] of wave.entries()) {
      const due = sleep((waveMs * place) / wave.length);
      asking.push(due.then(() => ask(scene, first + place, sessionId)));
    }
    await sleep((waveMs * 2) / 3);
    console.log(`${String(index + 1).padStart(2)}/${faults.length} ${fault.name}`);
    strikes.push(await fault.strike());
  }

  const asked = await Promise.race([Promise.all(asking), sleep(settleMs, undefined)]);
  if (!asked) return [`Runs were still open ${settleMs / 1000} s after the last fault.`];
  const { faults: found, ...counts } = await judge(scene, asked, strikes);
  const reconnected = asked.filter(({ sockets }) => sockets > 1).length;
  console.log({ runs, reconnected, ...counts, wrong: found.length });
  const dead = scene.cluster.services.filter(({ running }) => !running);
  return [...found, ...dead.map(({ name }) => `${name} died by itself.`)];
}
