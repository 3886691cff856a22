// `npm run bench`. docs/benchmarks.md has the method.
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Contender } from './contenders/contender.ts';
import { installPeers, startPeer } from './contenders/peers.ts';
import { startUp } from './contenders/tallybus.ts';
import { Figures } from './figures.ts';
import { type Options, readOptions, type Section } from './options.ts';
import { startRig } from './rig.ts';
import type { Bench } from './sections/bench.ts';
import { measureCpu, measureOpening, measureReader, warmUp } from './sections/cpu.ts';
import { measureInterfaces } from './sections/interfaces.ts';
import { measureLatency, measureModel } from './sections/latency.ts';
import { measureIdleSockets, measureWaitingRuns } from './sections/memory.ts';
import { measureStartUp } from './sections/start-up.ts';
import { measureWorkers } from './sections/workers.ts';
import { printTargets } from './targets.ts';

async function measure(bench: Bench, { sections, peers, profile }: Options): Promise<void> {
  const wants = (...any: Section[]): boolean => any.some((name) => sections.includes(name));
  const race = async (contender: Contender): Promise<void> => {
    await warmUp(bench, contender);
    if (wants('cpu')) await measureCpu(bench, contender, 'instant');
    if (wants('paced')) await measureCpu(bench, contender, 'paced');
    if (wants('latency')) await measureLatency(bench, contender);
  };

  if (wants('latency')) await measureModel(bench);
  if (wants('latency', 'cpu', 'paced', 'reader', 'interfaces')) {
    const tallybus = await startUp(bench.rig, { profile });
    await race(tallybus);
    if (wants('cpu')) await measureOpening(bench, tallybus);
    if (wants('interfaces')) await measureInterfaces(bench, tallybus);
    if (wants('reader')) await measureReader(bench, tallybus);
    await tallybus.stop();
  }
  for (const name of wants('latency', 'cpu', 'paced') ? peers : []) {
    const peer = await startPeer(bench.rig, name);
    await race(peer);
    await peer.stop();
  }
  if (wants('split', 'sockets', 'waiting')) {
    const split = await startUp(bench.rig, { split: true });
    await warmUp(bench, split);
    if (wants('split')) {
      await measureCpu(bench, split, 'instant');
      await measureCpu(bench, split, 'paced');
      await measureLatency(bench, split);
    }
    if (wants('sockets')) await measureIdleSockets(bench, split);
    if (wants('waiting')) await measureWaitingRuns(bench, split);
    await split.stop();
  }
  if (wants('workers')) await measureWorkers(bench);
  if (wants('start')) await measureStartUp(bench);
}

async function main(): Promise<void> {
  if (process.platform !== 'linux')
    throw new Error('The benchmark reads /proc, so it needs Linux.');
  const options = readOptions();
  if (options.peers.length > 0) installPeers();
  const machine = `${availableParallelism()} cores, load ${loadavg()[0]}`;
  console.log(`Node ${process.version}, ${machine}. The model is scripted.\n`);

  const folder = mkdtempSync(join(tmpdir(), 'tallybus-bench-'));
  const bench = { rig: await startRig(folder), figures: new Figures(), calls: options.calls };
  await measure(bench, options).catch((error) => {
    console.error(`The logs are in ${folder}.`);
    throw error;
  });
  printTargets(bench.figures);
  await bench.rig.stop();
  rmSync(folder, { recursive: true });
}

// Exiting ends every process that was started here.
await main().then(
  () => process.exit(0),
  (error: Error) => {
    console.error(error.message);
    process.exit(1);
  },
);
