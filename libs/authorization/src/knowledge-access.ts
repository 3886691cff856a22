import { TallybusError } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import { prepared } from '@tallybus/store/database';
import type { Store } from '@tallybus/store/store';
import { agents } from '@tallybus/store/tables/agents';
import { type KnowledgeBase, knowledgeBases } from '@tallybus/store/tables/knowledge';
import { users } from '@tallybus/store/tables/users';
import { and, eq, type SQL, type SQLWrapper, sql } from 'drizzle-orm';
import { canUseAgent } from './agent-access.ts';

type Id = string | SQLWrapper;

/** A knowledge base is writable by its owner and by administrators. */
export function buildWritableCondition(userId: Id): SQL {
  const isAdministrator = sql`EXISTS (SELECT 1 FROM ${users}
    WHERE ${users.id} = ${userId} AND JSON_CONTAINS(${users.roles}, '"admin"'))`;
  return sql`(${knowledgeBases.userId} = ${userId} OR ${isAdministrator})`;
}

export function buildReadableCondition(userId: Id): SQL {
  return sql`(${knowledgeBases.share} = 1 OR ${buildWritableCondition(userId)})`;
}

/** The agent's bases, while the user may use the agent. */
export async function listAgentKnowledgeBases(
  store: Store,
  { tenantId, userId }: Identity,
  agentId?: string | null,
): Promise<string[]> {
  if (!agentId) return [];
  const configuration = await store.configuration(tenantId);
  const [user, agent] = await Promise.all([
    configuration.record(users, userId),
    configuration.record(agents, agentId),
  ]);
  return user && agent?.status === '0' && canUseAgent(user, agent) ? agent.knowledgeIds : [];
}

const selectSearchable = prepared((db) =>
  db
    .select()
    .from(knowledgeBases)
    .where(
      and(
        eq(knowledgeBases.id, sql.placeholder('knowledgeId')),
        eq(knowledgeBases.tenantId, sql.placeholder('tenantId')),
        sql`(${buildReadableCondition(sql.placeholder('userId'))} OR ${sql.placeholder('isLent')})`,
      ),
    )
    .prepare(),
);

/** The base, if the user may read it or it is one of the agent's right now. */
export async function requireSearchableBase(
  store: Store,
  access: { identity: Identity; knowledgeId: string; agentId?: string },
): Promise<KnowledgeBase> {
  const { identity, knowledgeId, agentId } = access;
  const isAgentKnowledgeBase = Number(
    (await listAgentKnowledgeBases(store, identity, agentId)).includes(knowledgeId),
  );
  const [base] = await selectSearchable(store.db).execute({
    ...identity,
    knowledgeId,
    isLent: isAgentKnowledgeBase,
  });
  if (base) return base;
  throw new TallybusError('not_found', `There is no knowledge base ${knowledgeId}.`);
}
