import { setTimeout as sleep } from 'node:timers/promises';
import { bootstrap } from '@tallybus/cli/bootstrap/bootstrap';
import { TallybusClient } from '@tallybus/client/client';
import { urlOfDatabase } from '@tallybus/servers/database-url';
import { Store } from '@tallybus/store/store';
import { KnowledgeApi } from '@tallybus/testing/knowledge-api';
import { TestMcpServer } from '@tallybus/testing/mcp-server';
import { type Pace, startScriptedModel } from '@tallybus/testing/scripted-model';
import { type Cluster, startCluster } from './cluster.ts';
import { numberIn, replyTo } from './workload.ts';

export interface ModelCall {
  number: number;
  /** Which of its run's calls this is. */
  turn: number;
  mark: string;
  at: number;
}

/** A running cluster, with an agent that queries, charts, retrieves and makes payments. */
export interface Scene {
  cluster: Cluster;
  gatewayUrls: string[];
  /** It outlives a crash of Redis, which a login may not. */
  apiKey: string;
  agentId: string;
  client: TallybusClient;
  modelCalls: ModelCall[];
  /** The number of each request that was paid, as often as it was. */
  payments: number[];
  stop(): Promise<void>;
}

interface SceneOptions {
  folder: string;
  clusteredNats: boolean;
  pace?: Pace;
}

export async function setScene({ folder, clusteredNats, pace }: SceneOptions): Promise<Scene> {
  const modelCalls: ModelCall[] = [];
  const model = await startScriptedModel(
    (request) => {
      const mark = `#${modelCalls.length}#`;
      const turn = request.messages.length;
      modelCalls.push({ number: numberIn(request), turn, mark, at: Date.now() });
      return replyTo(request, mark);
    },
    { record: false, pace },
  );
  const payments: number[] = [];
  const pay = async ({ number }: Record<string, unknown>): Promise<string> => {
    payments.push(Number(number));
    await sleep(pace?.firstTokenMs);
    return 'Paid.';
  };
  const bank = await new TestMcpServer([{ name: 'pay', readOnly: false, run: pay }]).start();

  const settings = { TALLYBUS_MODEL: 'scripted', TALLYBUS_MODEL_URL: model.url };
  const cluster = await startCluster({ folder, clusteredNats, settings });
  const agentId = await loadDemo(cluster);
  await Promise.all(cluster.services.map((service) => service.start()));
  const gatewayUrls = cluster.services.flatMap(({ url }) => url || []);

  const client = new TallybusClient({ url: gatewayUrls[0] as string });
  await client.login('admin', cluster.env.TALLYBUS_ADMIN_PASSWORD as string);
  const { key } = await client.call<{ key: string }>('POST', '/system/apikey', { name: 'chaos' });
  client.token = key;
  await equipAgent(client, agentId, bank.url);

  const stop = async (): Promise<void> => {
    await cluster.stop();
    await Promise.all([model.stop(), bank.stop()]);
  };
  return { cluster, gatewayUrls, apiKey: key, agentId, client, modelCalls, payments, stop };
}

async function loadDemo({ env, mysql }: Cluster): Promise<string> {
  const store = new Store(env);
  const demoDatabaseUrl = urlOfDatabase(mysql.url, 'demo');
  const { demoAgentId } = await bootstrap(store, { env, demoDatabaseUrl, showPassword() {} });
  await store.close();
  return demoAgentId as string;
}

async function equipAgent(client: TallybusClient, id: string, baseUrl: string): Promise<void> {
  const tool = { name: 'bank', type: 'REMOTE', configJson: { baseUrl }, autoApprove: ['*'] };
  const toolId = await client.call<string>('POST', '/mcp/tool', tool);
  const handbook = await KnowledgeApi.create(client);
  await handbook.upload('policy.txt', 'The refund policy allows thirty days.');
  await handbook.settled();
  const agent = await client.call<object>('GET', `/agent/agent/${id}`);
  const equipment = { mcpToolIds: [toolId], knowledgeIds: [handbook.id], readerFirst: false };
  await client.call('PUT', '/agent/agent', { ...agent, ...equipment });
}
