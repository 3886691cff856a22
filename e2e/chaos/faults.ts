import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import type { Cluster } from './cluster.ts';

export interface Fault {
  name: string;
  /** Resolves when the victim is back. */
  strike(): Promise<Strike>;
}

export interface Strike {
  name: string;
  /** The victim's, when it was struck. */
  pid: number | undefined;
  at: number;
  endedAt: number;
}

interface Victim {
  pid: number | undefined;
  start(): Promise<void>;
  stop(): Promise<void>;
  kill(): Promise<void>;
}

/** Longer than the queue waits for a silent worker, and than a caller for a silent server. */
const pauseMs = 4500;
const downMs = 500;

const blows = {
  async kill(victim: Victim): Promise<void> {
    await victim.kill();
    await sleep(downMs);
    await victim.start();
  },
  async restart(victim: Victim): Promise<void> {
    await victim.stop();
    await victim.start();
  },
  async pause({ pid }: Victim): Promise<void> {
    process.kill(pid as number, 'SIGSTOP');
    await sleep(pauseMs);
    process.kill(pid as number, 'SIGCONT');
  },
};

/** Every blow to one process of every service and to every server, in an order set by the seed. */
export async function planFaults(
  { services, nats, mysql, redis }: Cluster,
  seed: number,
): Promise<Fault[]> {
  const victims: [string, Victim][] = [
    ...new Map((await shuffle(services, seed)).map((service) => [service.name, service])),
    ...nats.map((node, index): [string, Victim] => [`nats${index || ''}`, node]),
    ['mysql', mysql],
    ['redis', redis],
  ];
  const faults = victims.flatMap(([name, victim]) =>
    Object.entries(blows).map(([verb, blow]) => getFault(`${verb}-${name}`, victim, blow)),
  );
  const shuffled = await shuffle(faults, seed);
  const [doomed] = await shuffle(nats, seed);
  if (!doomed || nats.length === 1) return shuffled;

  // From here on the cluster has no node to spare, so only other things are struck.
  const isNats = ({ name }: Fault): boolean => name.includes('nats');
  const loss = getFault('lose-nats', doomed, (node) => node.kill());
  return [...shuffled.filter(isNats), loss, ...shuffled.filter((fault) => !isNats(fault))];
}

function getFault(name: string, victim: Victim, blow: (victim: Victim) => Promise<void>): Fault {
  return {
    name,
    async strike() {
      const struck = { name, pid: victim.pid, at: Date.now() };
      await blow(victim);
      return { ...struck, endedAt: Date.now() };
    },
  };
}

async function shuffle<Item>(items: Item[], seed: number): Promise<Item[]> {
  const orders = fc.shuffledSubarray(items, { minLength: items.length });
  return (await fc.sample(orders, { seed, numRuns: 1, plugins: [fc.unbiased()] }))[0] as Item[];
}
