import { canUseAgent } from '@tallybus/authorization/agent-access';
import { concerns } from '@tallybus/contracts/logins';
import { agents } from '@tallybus/store/tables/agents';
import type { User } from '@tallybus/store/tables/users';
import type { Caller } from './caller.ts';
import { findExcessAccess } from './delegation.ts';
import { issueEmbedPermission } from './embed-tokens.ts';
import { hasPermission } from './permissions.ts';

/**
 * The embedded user, limited to those of a token's `agentIds` that `issuer` may still use.
 * Undefined if `issuer` could no longer issue the token.
 */
export async function limitToIssuer(
  issuer: Caller,
  user: User,
  agentIds: string[],
): Promise<User | undefined> {
  if (!hasPermission(issuer, issueEmbedPermission) || findExcessAccess(issuer, user)) return;
  const records = await Promise.all(agentIds.map((id) => issuer.configuration.record(agents, id)));
  const embedAgentIds = records.flatMap((agent) =>
    agent && canUseAgent(issuer.user, agent) ? agent.id : [],
  );
  return embedAgentIds.length > 0 ? { ...user, embedAgentIds } : undefined;
}

/** Whether a `loginsChanged` notice is about the caller or about the issuer of its embed token. */
export function isAffectedByLoginChange(
  change: Parameters<typeof concerns>[0],
  { identity, credential }: Partial<Pick<Caller, 'identity' | 'credential'>>,
): boolean {
  return (
    concerns(change, identity) ||
    (credential?.kind === 'embed' && concerns(change, credential.issuer.identity))
  );
}
