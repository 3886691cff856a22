import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { embeddable } from '@tallybus/cli/stack/embedded-servers';
import { packagePath } from '@tallybus/runtime/package-path';
import { quantile } from '../../quantile.ts';
import { bundle } from '../contenders/tallybus.ts';
import { checkChart, demoQuestion } from '../workload.ts';
import type { Bench } from './bench.ts';

const run = promisify(execFile);

/** From the command to its exit, with nothing running before or after. */
export async function measureStartUp({ rig, figures }: Bench): Promise<void> {
  const data = join(rig.folder, 'ask');
  const options = { cwd: packagePath('.'), env: { ...process.env, TALLYBUS_DATA_DIR: data } };
  const ask = async (): Promise<void> => {
    const { stdout } = await run('npm', ['start', '--', 'ask', '--json', demoQuestion], options);
    const events = stdout.trim().split('\n');
    const chart = events.map((line) => JSON.parse(line)).find(({ type }) => type === 'chart');
    checkChart(chart?.option, 4);
  };
  await ask();
  figures.record('npm start -- ask', 'ms', await medianMs(ask));

  const startServers = async (): Promise<() => Promise<unknown>> => {
    const servers = await Promise.all(
      Object.entries(embeddable).map(([kind, { start }]) => start({ folder: join(data, kind) })),
    );
    return () => Promise.all(servers.map((server) => server.stop()));
  };
  figures.record('Starting the bare servers', 'ms', await medianMs(startServers));

  const load = async (): Promise<void> => {
    await run(process.execPath, ['--input-type=module', '--eval', importingServices()]);
  };
  figures.record('Importing the services', 'ms', await medianMs(load));
}

/** The work may give a clean-up, which is not timed. */
async function medianMs(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let sample = 0; sample < 3; sample++) {
    const start = performance.now();
    const cleanUp = await work();
    times.push(performance.now() - start);
    if (typeof cleanUp === 'function') await cleanUp();
  }
  return quantile(times, 0.5);
}

/** A program that loads the bundle's services and starts none. Its chunks' names are hashes. */
function importingServices(): string {
  const [, chunk] = /serviceNames[^}]*\} from "(.+?)"/.exec(readFileSync(bundle, 'utf8')) ?? [];
  if (!chunk) throw new Error(`${bundle} no longer imports serviceNames.`);
  return `import { loadService, serviceNames } from '${new URL(chunk, pathToFileURL(bundle))}';
    await Promise.all(serviceNames.map(loadService));`;
}
