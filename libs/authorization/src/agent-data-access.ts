import type { DataAccess } from '@tallybus/contracts/data-access';
import { TallybusError } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import type { AgentSnapshot } from '@tallybus/contracts/job';

export function getAgentDataAccess(
  identity: Identity,
  agent: AgentSnapshot | undefined,
): DataAccess {
  if (agent?.dataSourceId && !agent.reportsOnly) {
    return { ...identity, dataSourceId: agent.dataSourceId, agentId: agent.id };
  }
  const reason = agent?.reportsOnly ? 'is limited to its reports' : 'has no data source';
  throw new TallybusError('no_data_source', `This agent ${reason}, so it cannot run SQL.`);
}
