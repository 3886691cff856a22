import { type ModelEndpoint, modelProtocolSchema } from '@tallybus/contracts/model';
import { type Environment, readSettings } from '@tallybus/runtime/settings';
import { agents } from '@tallybus/store/tables/agents';
import { appliedSettings } from '@tallybus/store/tables/applied-settings';
import { models } from '@tallybus/store/tables/models';
import { and, eq, isNotNull, ne } from 'drizzle-orm';
import { z } from 'zod';
import { applySettings, loadAppliedSettings, saveAppliedSettings } from './apply-settings.ts';
import {
  agentKind,
  deleteRecord,
  findRecord,
  listAuditedEdits,
  modelKind,
  updateRecord,
  type Writer,
} from './records.ts';

export type ModelSettings =
  (Pick<ModelEndpoint, 'name' | 'url' | 'protocol' | 'contextTokens'> & { key?: string }) | 'none';

const settingsName = 'model';
const remark = 'Set by TALLYBUS_MODEL';
const lookup = eq(models.remark, remark);

const settings = z.object({
  TALLYBUS_MODEL: z.string().max(200),
  TALLYBUS_MODEL_URL: z
    .url({
      protocol: /^https?$/,
      error: 'must be an address up to /v1, such as http://127.0.0.1:11434/v1',
    })
    .max(500),
  TALLYBUS_MODEL_KEY: z.string().trim().optional(),
  TALLYBUS_MODEL_PROTOCOL: modelProtocolSchema.optional(),
  TALLYBUS_MODEL_CONTEXT_TOKENS: z.coerce.number().int().min(256).max(100_000_000).optional(),
});

export function readModel(env: Environment): ModelSettings | undefined {
  if (env.TALLYBUS_MODEL === 'none') return 'none';
  if (!env.TALLYBUS_MODEL && !env.TALLYBUS_MODEL_URL) return undefined;
  const model = readSettings(settings, env);
  const url = model.TALLYBUS_MODEL_URL.replace(/\/+$/, '');
  return {
    name: model.TALLYBUS_MODEL,
    url,
    key: model.TALLYBUS_MODEL_KEY,
    protocol: model.TALLYBUS_MODEL_PROTOCOL,
    contextTokens: model.TALLYBUS_MODEL_CONTEXT_TOKENS,
  };
}

/** Stores the model, and gives it once to each of the agents that has none. */
export async function bindModel(
  writer: Writer,
  model: ModelSettings,
  agentIds: string[],
): Promise<void> {
  if (model === 'none') return removeModel(writer);
  const withHeaders = await writer.db.select().from(models).where(isNotNull(models.sealedHeaders));
  const { id: modelId, isNew } = await applySettings(writer, {
    name: settingsName,
    kind: modelKind,
    lookup,
    initialValues: { remark, providerCode: 'openai', extraBody: {} },
    address: { apiHost: model.url },
    secret: { column: 'sealedKey', value: model.key || undefined },
    values: { modelName: model.name, protocol: model.protocol, contextTokens: model.contextTokens },
  });
  const previous = withHeaders.find(({ id }) => id === modelId);
  if (previous) {
    // Sealed headers are never sent to a new address.
    const moved = and(eq(models.id, previous.id), ne(models.apiHost, previous.apiHost));
    await writer.db.update(models).set({ sealedHeaders: null }).where(moved);
  }
  const applied = await loadAppliedSettings(writer, settingsName);
  if (!modelId || !applied) return;

  const visitedIds = isNew ? [] : ((applied.fields.agentIds as string[] | undefined) ?? []);
  const newIds = agentIds.filter((id) => !visitedIds.includes(id));
  for (const id of newIds) {
    const agent = await findRecord(writer, agentKind, eq(agents.id, id));
    if (!agent || agent.modelId) continue;
    const wasCleared =
      !isNew && (await listAuditedEdits(writer, agentKind, id)).fields.includes('modelId');
    if (!wasCleared) await updateRecord(writer, agentKind, agent, { modelId });
  }
  const fields = { ...applied.fields, agentIds: [...visitedIds, ...newIds] };
  await saveAppliedSettings(writer, { ...applied, fields });
}

async function removeModel(writer: Writer): Promise<void> {
  const { db } = writer;
  const applied = await loadAppliedSettings(writer, settingsName);
  const where = applied ? eq(models.id, applied.recordId) : lookup;
  const stored = await findRecord(writer, modelKind, where);
  await db.delete(appliedSettings).where(eq(appliedSettings.name, settingsName));
  if (!stored) return;
  for (const agent of await db.select().from(agents).where(eq(agents.modelId, stored.id))) {
    await updateRecord(writer, agentKind, agent, { modelId: null });
  }
  for (const agent of await db.select().from(agents).where(eq(agents.fallbackModelId, stored.id))) {
    await updateRecord(writer, agentKind, agent, { fallbackModelId: null });
  }
  await deleteRecord(writer, modelKind, stored);
}
