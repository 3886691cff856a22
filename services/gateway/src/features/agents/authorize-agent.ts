import { canUseAgent } from '@tallybus/authorization/agent-access';
import { TallybusError } from '@tallybus/contracts/errors';
import { type Agent, agents } from '@tallybus/store/tables/agents';
import type { Caller } from '../../auth/caller.ts';

/** Returns the agent. Throws if it is missing, disabled or restricted to other roles. */
export async function authorizeAgent(
  { configuration, user }: Caller,
  agentId: string,
): Promise<Agent> {
  const agent = await configuration.record(agents, agentId);
  if (!agent) throw new TallybusError('agent_not_found', `There is no agent ${agentId}.`);
  if (!canUseAgent(user, agent)) {
    const reason = user.embedId
      ? "not among this embed token's agentIds"
      : 'for roles that you do not hold';
    throw new TallybusError('forbidden', `The agent ${agentId} is ${reason}.`);
  }
  if (agent.status !== '0') {
    throw new TallybusError('agent_disabled', `The agent "${agent.agentName}" is disabled.`);
  }
  return agent;
}
