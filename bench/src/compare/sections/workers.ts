import { ServiceProcess } from '../../../../e2e/chaos/service-process.ts';
import { drive } from '../contenders/contender.ts';
import { connectTo } from '../contenders/tallybus.ts';
import { cpuDuring, sum } from '../usage.ts';
import type { Bench } from './bench.ts';

const scaled = ['supervisor', 'sql-tool'];

/** New processes for each count, so that none is warmer than the others. */
export async function measureWorkers({ rig, figures, calls }: Bench): Promise<void> {
  const serve = async (names: string[]): Promise<ServiceProcess[]> => {
    const services = names.map((name) => new ServiceProcess(name, rig.env, rig.folder));
    await Promise.all(services.map((service) => service.start()));
    return services;
  };
  const stop = async (services: ServiceProcess[]): Promise<void> => {
    await Promise.all(services.map((service) => service.stop()));
  };
  const single = await serve(['gateway', 'chart']);
  const parts = { name: 'Tallybus', pids: {}, stop: () => stop(single) };
  const tallybus = await connectTo(rig, String(single[0]?.url), parts);
  await rig.endpoint.behave('instant');

  for (const count of [1, 2, 4]) {
    const workers = await serve(scaled.flatMap((name) => Array(count).fill(name)));
    const pids = Object.fromEntries(workers.map(({ name, pid = 0 }) => [`${name} ${pid}`, pid]));
    const runs = Math.ceil(calls / 2);
    await tallybus.prepare(2 * runs);
    // Compiling costs each process the same, and would even out the shares.
    await drive(tallybus, { runs, atOnce: 32 });
    const spent = await cpuDuring(pids, () => drive(tallybus, { runs, atOnce: 32 }));
    for (const name of scaled) {
      const times = Object.entries(spent).flatMap(([key, ms]) => (key.startsWith(name) ? ms : []));
      const shares = times.map((ms) => (100 * ms) / sum(times));
      const all = shares.map(Math.round).join(' / ');
      figures.record(`${count} x ${name}`, "% of CPU, the busiest's", Math.max(...shares), all);
    }
    await stop(workers);
  }
  await tallybus.stop();
}
