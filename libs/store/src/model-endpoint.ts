import { TallybusError } from '@tallybus/contracts/errors';
import type { ModelEndpoint } from '@tallybus/contracts/model';
import { and, eq } from 'drizzle-orm';
import type { Configuration } from './configuration.ts';
import { type Model, models } from './tables/models.ts';
import { type Provider, providers } from './tables/providers.ts';

export function getProviders(configuration: Configuration): Promise<Provider[]> {
  return configuration.cached('providers', async () =>
    configuration.db
      .select()
      .from(providers)
      .where(eq(providers.tenantId, configuration.tenantId))
      .orderBy(providers.sortOrder, providers.id),
  );
}

function getDisabler({ providerCode }: Model, known: Provider[]): Provider | undefined {
  return known.find(
    (provider) => provider.providerCode === providerCode && provider.status !== '0',
  );
}

/** The models of a category whose provider is not disabled, oldest first. */
export function enabledModels(configuration: Configuration, category: string): Promise<Model[]> {
  const { db, tenantId } = configuration;
  return configuration.cached(`enabled models:${category}`, async () => {
    const known = await getProviders(configuration);
    const all = await db
      .select()
      .from(models)
      .where(and(eq(models.tenantId, tenantId), eq(models.category, category)))
      .orderBy(models.id);
    return all.filter((model) => !getDisabler(model, known));
  });
}

/** The one way from a model's record to a call, so that a disabled provider stops every use. */
export async function getEndpoint(
  configuration: Configuration,
  model: Model,
): Promise<ModelEndpoint> {
  const disabled = getDisabler(model, await getProviders(configuration));
  if (disabled) {
    const message = `The model "${model.modelName}" cannot be used: its provider "${disabled.providerName}" is disabled.`;
    throw new TallybusError('forbidden', message);
  }
  return {
    name: model.modelName,
    url: model.apiHost,
    providerCode: model.providerCode,
    protocol: model.protocol ?? undefined,
    contextTokens: model.contextTokens ?? undefined,
    sealedKey: model.sealedKey ?? undefined,
    sealedHeaders: model.sealedHeaders ?? undefined,
    extraBody: model.extraBody,
    trusted: model.trusted,
  };
}
