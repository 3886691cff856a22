import { findAgentIncludingDeleted } from '@tallybus/authorization/grant';
import type { Configuration } from '@tallybus/store/configuration';
import { users } from '@tallybus/store/tables/users';

/** Returns null for a deleted user, whom history rows may still reference. */
export async function selectUserName(
  configuration: Configuration,
  id: string | null,
): Promise<string | null> {
  return id === null ? null : ((await configuration.record(users, id))?.userName ?? null);
}

export async function selectAgentName(
  configuration: Configuration,
  id: string | null,
): Promise<string | null> {
  return id === null
    ? null
    : ((await findAgentIncludingDeleted(configuration, id))?.agentName ?? null);
}
