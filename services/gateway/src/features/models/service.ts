import { TallybusError } from '@tallybus/contracts/errors';
import type { Probe } from '@tallybus/model/probes';
import { getEndpoint, getProviders } from '@tallybus/store/model-endpoint';
import { type Model, models } from '@tallybus/store/tables/models';
import { and, eq } from 'drizzle-orm';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import type { Change } from '../../crud/change.ts';
import { updateRecord } from '../../crud/save.ts';
import type { Gateway } from '../../gateway.ts';
import { builtInProviders, providerCodeField } from './provider-resource.ts';
import { apiKeyField, modelResource } from './resource.ts';

export const modelOptionSchema = z.object({
  id: z.string(),
  modelName: z.string(),
  modelDescribe: z.string(),
  providerCode: z.string(),
});

export const providerOptionSchema = z.object({
  label: z.string(),
  value: z.string(),
  apiHost: z.string().nullable(),
});

export const providerKeySchema = z.object({
  providerCode: providerCodeField,
  apiKey: apiKeyField.min(1),
});

const outcomeFields = { success: z.boolean(), message: z.string() };
export const modelTestSchema = z.object({
  ...outcomeFields,
  checks: z.array(z.object({ name: z.string(), ...outcomeFields, durationMs: z.number() })),
});

export async function listProviderOptions({
  configuration,
}: Caller): Promise<z.infer<typeof providerOptionSchema>[]> {
  const tenantProviders = await getProviders(configuration);
  const builtIn = builtInProviders.filter(
    ({ providerCode }) =>
      !tenantProviders.some((provider) => provider.providerCode === providerCode),
  );
  return [...tenantProviders.filter(({ status }) => status === '0'), ...builtIn].map(
    (provider) => ({
      label: provider.providerName,
      value: provider.providerCode,
      apiHost: provider.apiHost,
    }),
  );
}

export async function setProviderKey(
  change: Change,
  { providerCode, apiKey }: z.infer<typeof providerKeySchema>,
): Promise<void> {
  const { tenantId } = change.caller.identity;
  const providerModels = await change.db
    .select()
    .from(models)
    .where(and(eq(models.tenantId, tenantId), eq(models.providerCode, providerCode)));
  if (providerModels.length === 0) {
    throw new TallybusError('not_found', `No model has the provider "${providerCode}".`);
  }
  // Otherwise a user who can add a model could receive the key at a host that they control.
  const origins = [...new Set(providerModels.map(({ apiHost }) => new URL(apiHost).origin))];
  if (origins.length > 1) {
    const message = `These models are at ${origins.join(' and ')}. Set each one's key by itself.`;
    throw new TallybusError('conflict', message);
  }
  for (const { id } of providerModels)
    await updateRecord(change, modelResource, { id, body: { apiKey } });
}

export async function testModel(
  { store }: Gateway,
  { configuration }: Caller,
  model: Model,
): Promise<z.infer<typeof modelTestSchema>> {
  const { chatProbes, embeddingProbe, probeRerank, runProbes } = await import(
    '@tallybus/model/probes'
  );
  const probesByCategory: Record<string, Record<string, Probe>> = {
    chat: chatProbes,
    vector: { embedding: embeddingProbe(model.modelDimension ?? undefined) },
    rerank: { rerank: probeRerank },
  };
  const probes = probesByCategory[model.category];
  if (!probes) {
    throw new TallybusError('invalid_request', 'Only chat, vector and rerank models have a test.');
  }
  const checks = await runProbes(probes, {
    endpoint: await getEndpoint(configuration, model),
    openSecret: (sealed) => store.secrets.open(sealed),
  });
  const failedCheck = checks.find(({ success }) => !success);
  return { success: !failedCheck, message: failedCheck?.message ?? 'The model works.', checks };
}
