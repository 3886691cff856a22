import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { endProcess } from '@tallybus/servers/tethered-process';
import { createPrivatePostgres, hasPostgres } from '@tallybus/testing/private-postgres';
import { startNode } from '../node-process.ts';
import type { Rig } from '../rig.ts';
import { getParent } from '../usage.ts';
import type { Answer, Contender } from './contender.ts';

const folder = join(import.meta.dirname, '../../../peers');

export const peers = {
  'ai, one call': { modelCalls: 1, args: ['ai.mjs', '--bound'] },
  'ai, two calls': { modelCalls: 2, args: ['ai.mjs'] },
  LangGraph: { modelCalls: 8, args: ['langgraph.mjs'] },
  'LangGraph, given the schema': { modelCalls: 6, args: ['langgraph.mjs', '--schema'] },
  'LangGraph, checkpointer': { modelCalls: 8, args: ['langgraph.mjs', '--checkpointer'] },
};
export type PeerName = keyof typeof peers;

export function installPeers(): void {
  if (!hasPostgres) throw new Error("LangGraph's checkpointer needs PostgreSQL. Install it.");
  const args = ['install', '--no-save', '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', [...args, '--prefix', folder], { stdio: ['ignore', 'ignore', 'inherit'] });
}

export async function startPeer(rig: Rig, name: PeerName): Promise<Contender> {
  const { modelCalls, args } = peers[name];
  const postgres = args.includes('--checkpointer') ? await createPrivatePostgres() : undefined;
  const { child } = await startNode(args.with(0, join(folder, String(args[0]))), {
    PEER_MODEL_URL: rig.endpoint.url,
    PEER_DATABASE_URL: rig.ordersUrl,
    PEER_POSTGRES_URL: postgres?.url,
  });
  const backend = await postgres?.connection.query('SELECT pg_backend_pid() AS pid');

  type Reply = Answer & { id: number; error?: string };
  const waiting = new Map<number, (reply: Reply) => void>();
  child.on('message', (reply: Reply) => waiting.get(reply.id)?.(reply));
  return {
    name,
    modelCalls,
    pids: {
      node: Number(child.pid),
      mysql: rig.pids.mysql,
      ...(backend && { postgres: getParent(backend.rows[0].pid) }),
    },
    async ask(question) {
      const id = waiting.size;
      child.send({ id, question });
      const reply = await new Promise<Reply>((resolve) => waiting.set(id, resolve));
      if (reply.error) throw new Error(`${name} failed: ${reply.error}`);
      return reply;
    },
    async stop() {
      await endProcess(child, 'SIGTERM');
      await postgres?.drop();
    },
  };
}
