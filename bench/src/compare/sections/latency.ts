import { quantile } from '../../quantile.ts';
import { type Contender, prepareAndDrive } from '../contenders/contender.ts';
import { questionFor, type Rows } from '../workload.ts';
import type { Bench } from './bench.ts';

const samples = { runs: 5, atOnce: 5, apartMs: 260 };
const bursts = 3;

/** The median paced time to chart. A model that retypes 1,000 rows would take a minute. */
export async function measureLatency({ rig, figures }: Bench, contender: Contender): Promise<void> {
  const bindsRows = contender.modelCalls === 1;
  const sizes: Rows[] = bindsRows ? [4, 100, 1000] : [4, 100];
  for (const rows of sizes) {
    await rig.endpoint.behave('instant');
    await prepareAndDrive(contender, { runs: 10, atOnce: 2, rows });
    await rig.endpoint.behave('paced');
    const times = await prepareAndDrive(contender, { ...samples, rows });
    figures.record(contender.name, `ms to chart, ${rows} rows`, quantile(times, 0.5));
  }
  if (!bindsRows) return;
  const times: number[] = [];
  for (let burst = 0; burst < bursts; burst++) {
    times.push(...(await prepareAndDrive(contender, { runs: 100, atOnce: 100 })));
  }
  figures.record(contender.name, 'ms to chart, 100 at once, p99', quantile(times, 0.99));
}

/** How long the endpoint takes to stream the one reply that Tallybus needs. */
export async function measureModel({ rig, figures }: Bench): Promise<void> {
  const body = JSON.stringify({
    messages: [{ role: 'user', content: questionFor(4) }],
    tools: [{ function: { name: 'EchartsAgent' } }],
  });
  const times: number[] = [];
  await rig.endpoint.behave('paced');
  for (let sample = 0; sample < 2; sample++) {
    const start = performance.now();
    await (await fetch(`${rig.endpoint.url}/chat/completions`, { method: 'POST', body })).text();
    times.push(performance.now() - start);
  }
  figures.record('The model alone', 'ms to reply', Math.min(...times));
}
