import { readdirSync, readFileSync } from 'node:fs';
import { jetstreamManager } from '@nats-io/jetstream';
import { connectToNats } from '@tallybus/bus/connect';
import { TallybusClient } from '@tallybus/client/client';
import { createConnection, type RowDataPacket } from 'mysql2/promise';
import type { Cluster } from './cluster.ts';
import type { Scene } from './scene.ts';
import { getQuestion } from './workload.ts';

type Reading = Record<string, number>;

const readings = 10;
const askers = 32;
/** Heaps and pools reach their working size first. */
const warmReadings = 4;
const maxGrowth = 1.25;

/** Sends runs with no faults, and gives whatever kept growing. It reads Linux's /proc. */
export async function soak(scene: Scene, runs: number): Promise<string[]> {
  const { gatewayUrls, apiKey: token, agentId, cluster } = scene;
  const clients = gatewayUrls.map((url) => new TallybusClient({ url, token }));
  const problems: string[] = [];
  const table: Record<number, Reading> = {};
  let sent = 0;

  const askUntil = async (client: TallybusClient, count: number): Promise<void> => {
    while (sent < count) {
      const content = getQuestion(sent++);
      const sessionId = await client.createSession();
      const { finished } = await (await client.ask({ content, sessionId, agentId })).collect();
      if (finished.error) problems.push(`${content}: ${finished.error.message}`);
    }
  };
  for (let reading = 1; reading <= readings; reading++) {
    const count = Math.round((runs * reading) / readings);
    const turns = Array.from({ length: askers / clients.length }, () => clients).flat();
    await Promise.all(turns.map((client) => askUntil(client, count)));
    table[count] = await read(cluster);
    console.log(`${count} runs`);
  }
  console.table(table);
  return [...problems, ...grown(Object.values(table))];
}

function grown(series: Reading[]): string[] {
  const warm = series.slice(0, warmReadings);
  return Object.entries(series.at(-1) ?? {}).flatMap(([name, last]) => {
    const before = Math.max(...warm.map((reading) => reading[name] ?? 0));
    return last > before * maxGrowth ? `${name} grew from ${before} to ${last}.` : [];
  });
}

async function read(cluster: Cluster): Promise<Reading> {
  const megabytes: Reading = {};
  let handles = 0;
  for (const { name, pid } of cluster.services) {
    const kilobytes = Number(
      /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1],
    );
    megabytes[`${name} MB`] = Math.max(megabytes[`${name} MB`] ?? 0, Math.round(kilobytes / 1024));
    handles += readdirSync(`/proc/${pid}/fd`).length;
  }
  const [consumers, connections] = await Promise.all([
    countConsumers(cluster),
    countConnections(cluster),
  ]);
  return { ...megabytes, handles, consumers, connections };
}

async function countConsumers({ env }: Cluster): Promise<number> {
  const connection = await connectToNats(env, 'soak');
  const { consumers } = await (await jetstreamManager(connection)).getAccountInfo();
  await connection.close();
  return consumers;
}

async function countConnections({ mysql }: Cluster): Promise<number> {
  const connection = await createConnection(mysql.url);
  const [sessions] = await connection.query<RowDataPacket[]>('SHOW PROCESSLIST');
  await connection.end();
  return sessions.length;
}
