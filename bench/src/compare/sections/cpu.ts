import { quantile } from '../../quantile.ts';
import { type Contender, drive, prepareAndDrive } from '../contenders/contender.ts';
import type { Tallybus } from '../contenders/tallybus.ts';
import { listParts } from '../figures.ts';
import { cpuDuring, mapValues, servers, sum } from '../usage.ts';
import { demoQuestion } from '../workload.ts';
import type { Bench } from './bench.ts';

const atOnce = 32;

function runsFor(calls: number, { modelCalls }: Contender): number {
  return Math.ceil(calls / modelCalls / atOnce) * atOnce;
}

export async function warmUp({ rig, calls }: Bench, contender: Contender): Promise<void> {
  await rig.endpoint.behave('instant');
  await prepareAndDrive(contender, { runs: runsFor(2 * calls, contender), atOnce });
}

export async function measureCpu(
  { rig, figures, calls }: Bench,
  contender: Contender,
  behaviour: 'instant' | 'paced',
): Promise<void> {
  const runs = runsFor(behaviour === 'paced' ? calls / 6 : calls, contender);
  await contender.prepare?.(runs);
  await rig.endpoint.behave(behaviour);
  // Runs that began together would stay in step, and share their wake-ups as real ones cannot.
  const apartMs = behaviour === 'paced' ? 47 : 0;
  const start = performance.now();
  const spent = await cpuDuring(contender.pids, () => drive(contender, { runs, atOnce, apartMs }));
  const seconds = (performance.now() - start) / 1000;

  const perRun = mapValues(spent, (ms) => ms / runs);
  const all = sum(Object.values(perRun));
  const inServers = sum(servers.map((server) => perRun[server] ?? 0));
  const { name } = contender;
  const { calls: made } = await rig.endpoint.behave(behaviour);
  if (behaviour === 'instant') figures.record(name, 'model calls a run', made / runs);
  figures.record(name, `Node CPU ms a run, ${behaviour}`, all - inServers);
  figures.record(name, `all CPU ms a run, ${behaviour}`, all, listParts(perRun));
  if (behaviour === 'instant') figures.record(name, 'runs a second', runs / seconds);
}

/** No model is involved: the demo's governed report answers. */
export async function measureReader(bench: Bench, tallybus: Tallybus): Promise<void> {
  const reader = {
    ...tallybus,
    name: 'Tallybus, question reader',
    ask: () => tallybus.ask(demoQuestion, bench.rig.agentIds.reader),
  };
  await warmUp(bench, reader);
  const times = await prepareAndDrive(reader, { runs: 50, atOnce: 1 });
  bench.figures.record(reader.name, 'ms to chart, 4 rows', quantile(times, 0.5));
  await measureCpu(bench, reader, 'instant');
}

/** Conversations are opened before runs are timed. This is what one adds to its first question. */
export async function measureOpening({ figures }: Bench, tallybus: Tallybus): Promise<void> {
  const count = 500;
  const spent = await cpuDuring(tallybus.pids, () => tallybus.prepare(count));
  const each = mapValues(spent, (ms) => ms / count);
  const measure = 'all CPU ms to open a conversation';
  figures.record(tallybus.name, measure, sum(Object.values(each)), listParts(each));
}
