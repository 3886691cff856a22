import { type Figures, format } from './figures.ts';

type Target = [measure: string, value: number, bound: 'at least' | 'at most', limit: number];

function listTargets(figures: Figures): Target[] {
  const get = figures.get.bind(figures);
  const toChart = (load: string): number => get('Tallybus', `ms to chart, ${load}`);
  const times = (peer: string, measure: string): number =>
    get(peer, measure) / get('Tallybus', measure);
  const faster = (peer: string, rows: number, limit: number): Target => [
    `${rows} rows: times faster than ${peer}`,
    times(peer, `ms to chart, ${rows} rows`),
    'at least',
    limit,
  ];
  const cheaper = (peer: string, measure: string, limit: number): Target => [
    `${measure}: times less than ${peer}`,
    times(peer, measure),
    'at least',
    limit,
  ];
  const longer = (load: string, than: string, baseMs: number, limit: number): Target => [
    `${load}: % longer than ${than}`,
    100 * (toChart(load) / baseMs - 1),
    'at most',
    limit,
  ];
  const memory = (service: string, measure: string, limit: number): Target => [
    `${service}: ${measure}`,
    get(service, measure),
    'at most',
    limit,
  ];
  const allCpu = 'all CPU ms a run, instant';
  // The checkpointer's run includes opening its thread.
  const storedMs = get('LangGraph, checkpointer', allCpu);
  const withOpeningMs =
    get('Tallybus', allCpu) + get('Tallybus', 'all CPU ms to open a conversation');
  const startMs = get('npm start -- ask', 'ms');
  const serversMs = get('Starting the bare servers', 'ms');
  const importMs = get('Importing the services', 'ms');

  return [
    faster('LangGraph', 4, 3),
    longer('4 rows', 'the model alone', get('The model alone', 'ms to reply'), 5),
    faster('LangGraph', 100, 5),
    faster('ai, two calls', 100, 4),
    longer('1000 rows', '4 rows', toChart('4 rows'), 10),
    longer('100 at once, p99', 'one', toChart('4 rows'), 20),
    cheaper('ai, one call', 'Node CPU ms a run, instant', 2),
    cheaper('ai, one call', 'Node CPU ms a run, paced', 2),
    [
      'all CPU ms a conversation: times less than LangGraph, checkpointer',
      storedMs / withOpeningMs,
      'at least',
      10,
    ],
    memory('Gateway', 'MB with 10,000 idle sockets', 300),
    memory('Supervisor', 'MB with 2,000 waiting runs', 400),
    [
      'npm start -- ask: times the servers and the import',
      startMs / (serversMs + importMs),
      'at most',
      3,
    ],
    [
      'npm start -- ask: times the servers, less the import',
      (startMs - importMs) / serversMs,
      'at most',
      3,
    ],
  ];
}

/** Leaves out those whose sections were not run. */
export function printTargets(figures: Figures): void {
  console.log('\nTargets');
  for (const [measure, value, bound, limit] of listTargets(figures)) {
    if (Number.isNaN(value)) continue;
    const verdict = (bound === 'at least' ? value >= limit : value <= limit) ? 'met' : 'MISSED';
    const target = `${bound} ${limit}`.padEnd(13);
    console.log(`${measure.padEnd(73)}${format(value).padStart(7)}  ${target}${verdict}`);
  }
}
