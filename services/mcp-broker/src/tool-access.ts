import { canUseAgent } from '@tallybus/authorization/agent-access';
import { TallybusError } from '@tallybus/contracts/errors';
import type { ToolAccess } from '@tallybus/contracts/mcp';
import type { Store } from '@tallybus/store/store';
import { agents } from '@tallybus/store/tables/agents';
import { type McpTool, mcpTools } from '@tallybus/store/tables/mcp-tools';
import { type User, users } from '@tallybus/store/tables/users';
import { findBuiltInTool } from './built-in/built-in-tools.ts';

export interface Grant {
  record: McpTool;
  allows(functionName: string): boolean;
}

/** The records that a user may use through an agent at this moment. */
export async function readGrants(
  store: Store,
  { tenantId, userId, agentId }: ToolAccess,
): Promise<{ user: User; grants: Grant[] }> {
  const configuration = await store.configuration(tenantId);
  const [user, agent] = await Promise.all([
    configuration.record(users, userId),
    configuration.record(agents, agentId),
  ]);
  if (user?.status !== '0') throw new TallybusError('forbidden', 'Your account is disabled.');
  if (agent?.status !== '0') {
    throw new TallybusError('agent_disabled', 'This agent has been disabled or deleted.');
  }
  if (!canUseAgent(user, agent)) {
    throw new TallybusError('forbidden', 'Your roles may not use this agent.');
  }

  const records = await Promise.all(
    [...new Set(agent.mcpToolIds)].map((id) => configuration.record(mcpTools, id)),
  );
  const grants = records
    .filter((record): record is McpTool => record?.status === 'ENABLED')
    .filter((record) => !(agent.reportsOnly && exposesSql(record)))
    .map((record) => ({
      record,
      allows: (name: string) => agent.mcpFunctions?.[record.id]?.includes(name) ?? true,
    }));
  return { user, grants };
}

function exposesSql({ type, name }: McpTool): boolean {
  return type === 'BUILTIN' && findBuiltInTool(name)?.exposesSql === true;
}
