import type { TallybusClient } from '@tallybus/client/client';
import { TallybusError } from '@tallybus/contracts/errors';
import { parseSourceUrl } from '@tallybus/contracts/source-url';
import { findAgent } from '../asking/conversation.ts';

/** Who is asked, and where the gold SQL runs. */
export interface Target {
  agentId: string;
  dataSourceId: string;
  dialect: 'mariadb' | 'mysql' | 'postgres';
}

interface Agent {
  id: string;
  agentName: string;
  dataSourceId: string | null;
}

interface Source {
  id: string;
  name: string;
  url: string;
}

interface Choice {
  agent?: string;
  defaultAgentId?: string;
}

/** For each database: the chosen agent, or else one that is on it, or else the default one. */
export async function findTargets(
  client: TallybusClient,
  databases: string[],
  { agent, defaultAgentId }: Choice,
): Promise<Map<string, Target>> {
  const [agents, { rows: sources }, chosenId] = await Promise.all([
    client.call<Agent[]>('GET', '/agent/agent/queryList?status=0&orderByColumn=id&isAsc=asc'),
    client.call<{ rows: Source[] }>('GET', '/agent/datasource/list'),
    agent === undefined ? undefined : findAgent(client, agent),
  ]);
  const getSource = ({ dataSourceId }: Agent): Source | undefined =>
    sources.find(({ id }) => id === dataSourceId);
  const usual = agents.filter(({ id }) => id === (chosenId ?? defaultAgentId));

  const targets = new Map<string, Target>();
  for (const database of databases) {
    const candidates = chosenId ? usual : [...usual, ...agents];
    const asked = candidates.find((one) => isOn(getSource(one), database)) ?? usual[0];
    const source = asked && getSource(asked);
    if (!source) {
      const problem = asked ? `The agent ${asked.agentName} has no data source` : 'No agent fits';
      throw new TallybusError('no_data_source', `${problem}. Name one with --agent.`);
    }
    const known = [...targets.values()].find(({ dataSourceId }) => dataSourceId === source.id);
    const dialect = known?.dialect ?? (await getDialect(client, source));
    targets.set(database, { agentId: asked.id, dataSourceId: source.id, dialect });
  }
  return targets;
}

function isOn(source: Source | undefined, database: string): boolean {
  const names = source ? [source.name, parseSourceUrl(source.url).database] : [];
  return names.some((name) => name.toLowerCase() === database.toLowerCase());
}

async function getDialect(client: TallybusClient, { id }: Source): Promise<Target['dialect']> {
  const path = `/agent/datasource/${id}/catalogue`;
  const { version } = await client.call<{ version: string }>('GET', path);
  if (version.startsWith('MariaDB')) return 'mariadb';
  return version.startsWith('MySQL') ? 'mysql' : 'postgres';
}
