import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { drive, repeat } from '../contenders/contender.ts';
import type { Tallybus } from '../contenders/tallybus.ts';
import { format } from '../figures.ts';
import { residentMb } from '../usage.ts';
import type { Bench } from './bench.ts';

export async function measureIdleSockets({ figures }: Bench, split: Tallybus): Promise<void> {
  const gateway = Number(split.pids.gateway);
  const before = `${format(residentMb(gateway))} before`;
  const sockets: WebSocket[] = [];
  await repeat(10_000, 50, async () => {
    const socket = new WebSocket(`${split.url.replace('http', 'ws')}/ws`);
    await once(socket, 'open');
    socket.send(JSON.stringify({ type: 'auth', token: split.client.token }));
    const [frame] = await once(socket, 'message');
    if (JSON.parse(frame).type !== 'ready') throw new Error(`A socket was refused: ${frame}`);
    sockets.push(socket);
  });
  // Long enough for the gateway to check every socket's login once.
  await sleep(30_000);
  if (sockets.some(({ readyState }) => readyState !== WebSocket.OPEN)) {
    throw new Error('The gateway closed an idle socket.');
  }
  figures.record('Gateway', 'MB with 10,000 idle sockets', residentMb(gateway), before);
  for (const socket of sockets) socket.terminate();
}

export async function measureWaitingRuns({ rig, figures }: Bench, split: Tallybus): Promise<void> {
  const runs = 2000;
  const supervisor = Number(split.pids.supervisor);
  const before = `${format(residentMb(supervisor))} before`;
  await split.prepare(runs);
  await rig.endpoint.behave('held');
  const finished = drive(split, { runs, atOnce: runs });
  while ((await rig.endpoint.behave('held')).held < runs)
    await Promise.race([sleep(200), finished]);
  figures.record('Supervisor', 'MB with 2,000 waiting runs', residentMb(supervisor), before);
  await rig.endpoint.behave('instant');
  await finished;
}
