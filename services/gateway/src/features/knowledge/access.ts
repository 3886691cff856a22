import {
  buildReadableCondition,
  buildWritableCondition,
} from '@tallybus/authorization/knowledge-access';
import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import { knowledgeBases } from '@tallybus/store/tables/knowledge';
import { and, eq, type SQL, sql } from 'drizzle-orm';
import type { MySqlColumn } from 'drizzle-orm/mysql-core';
import type { Change } from '../../crud/change.ts';

/** Documents and chunks inherit the visibility of their knowledge base. */
export function buildReadableBaseCondition(knowledgeId: MySqlColumn, { userId }: Identity): SQL {
  return sql`${knowledgeId} IN (SELECT ${knowledgeBases.id} FROM ${knowledgeBases} WHERE ${buildReadableCondition(userId)})`;
}

export async function requireReadable(change: Change, knowledgeId: string): Promise<void> {
  if (await matchesBaseCondition(change, knowledgeId, buildReadableCondition)) return;
  throw new TallybusError('not_found', `There is no knowledge base ${knowledgeId}.`);
}

export async function requireWritable(change: Change, knowledgeId: string): Promise<void> {
  if (await matchesBaseCondition(change, knowledgeId, buildWritableCondition)) return;
  await requireReadable(change, knowledgeId);
  const message = 'A shared knowledge base is changed only by its owner or an administrator.';
  throw new TallybusError('forbidden', message);
}

/** An agent's users can search its knowledge bases, so attaching one requires read access. */
export async function requireAttachable(
  change: Change,
  knowledgeIds: string[],
  attachedIds: string[] = [],
): Promise<void> {
  for (const id of knowledgeIds) {
    if (
      attachedIds.includes(id) ||
      (await matchesBaseCondition(change, id, buildReadableCondition))
    )
      continue;
    throw createFieldError(
      'knowledgeIds',
      'unknown_reference',
      `there is no knowledge base ${id}.`,
      { noun: 'knowledge base', value: id },
    );
  }
}

async function matchesBaseCondition(
  { db, caller: { identity } }: Change,
  knowledgeId: string,
  condition: (userId: string) => SQL,
): Promise<boolean> {
  const { id, tenantId } = knowledgeBases;
  const where = and(
    eq(id, knowledgeId),
    eq(tenantId, identity.tenantId),
    condition(identity.userId),
  );
  return (await db.$count(knowledgeBases, where)) > 0;
}
