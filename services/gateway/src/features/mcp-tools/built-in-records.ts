import { listBuiltInTools } from '@tallybus/contracts/mcp';
import { changeConfiguration } from '@tallybus/store/configuration';
import { mcpTools } from '@tallybus/store/tables/mcp-tools';
import { and, eq } from 'drizzle-orm';
import type { Gateway } from '../../gateway.ts';

const noResponderTimeoutMs = 500;

/**
 * Upserts a tenant record for each of the broker's built-in tools, so that agents can select them.
 */
export async function upsertBuiltInRecords(
  { bus, store }: Gateway,
  tenantId: string,
): Promise<void> {
  const [{ tools }, stored] = await Promise.all([
    bus.request(listBuiltInTools, {}, { noResponderTimeoutMs }),
    store.db
      .select({ name: mcpTools.name, description: mcpTools.description })
      .from(mcpTools)
      .where(and(eq(mcpTools.tenantId, tenantId), eq(mcpTools.type, 'BUILTIN'))),
  ]);
  const outdated = tools.filter(
    (tool) => stored.find(({ name }) => name === tool.name)?.description !== tool.description,
  );
  if (outdated.length === 0) return;
  await changeConfiguration(store.db, tenantId, async (db) => {
    for (const { name, description } of outdated) {
      await db
        .insert(mcpTools)
        .values({ tenantId, type: 'BUILTIN', name, description })
        .onDuplicateKeyUpdate({ set: { description } });
    }
  });
}
