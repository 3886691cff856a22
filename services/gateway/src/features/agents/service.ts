import { canUseAgent } from '@tallybus/authorization/agent-access';
import { skillSchema } from '@tallybus/contracts/skills';
import type { Named } from '@tallybus/runtime/pick-by-name';
import { agents } from '@tallybus/store/tables/agents';
import { and, desc, eq } from 'drizzle-orm';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';

/** The app market's view of an agent. It excludes the system prompt and linked resources. */
export const agentOptionSchema = z.object({
  id: z.string(),
  agentName: z.string(),
  agentDescribe: z.string().nullable(),
  agentShow: z.string().nullable(),
  suggestedQuestions: z.array(z.string()),
  status: z.enum(['0', '1']),
});

export async function listAgentOptions({
  configuration,
  user,
}: Caller): Promise<z.infer<typeof agentOptionSchema>[]> {
  const { id, agentName, agentDescribe, agentShow, suggestedQuestions, status, roles } = agents;
  const option = { id, agentName, agentDescribe, agentShow, suggestedQuestions, status };
  const enabledAgents = await configuration.cached('agent options', async () =>
    configuration.db
      .select({ option, id, roles })
      .from(agents)
      .where(and(eq(agents.tenantId, configuration.tenantId), eq(status, '0')))
      .orderBy(desc(agents.updateTime), desc(id)),
  );
  return enabledAgents.filter((agent) => canUseAgent(user, agent)).map((agent) => agent.option);
}

export async function listNamedAgents(
  caller: Caller,
): Promise<(Named & { description: string })[]> {
  return (await listAgentOptions(caller)).map(({ id, agentName, agentDescribe }) => ({
    id,
    name: agentName,
    description: agentDescribe ?? '',
  }));
}

export const skillOptionSchema = skillSchema.pick({ name: true, description: true });
