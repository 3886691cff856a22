import { TallybusError } from '@tallybus/contracts/errors';
import type { ModelEndpoint } from '@tallybus/contracts/model';
import { and, eq, ne } from 'drizzle-orm';
import type { Configuration } from './configuration.ts';
import { getEndpoint } from './model-endpoint.ts';
import { models } from './tables/models.ts';

/** A base names its embedding and rerank models, as in RuoYi, rather than giving their ids. */
export async function knowledgeModel(
  configuration: Configuration,
  name: string,
): Promise<ModelEndpoint> {
  const { db, tenantId } = configuration;
  const [model] = await configuration.cached(`knowledge model:${name}`, async () =>
    db
      .select()
      .from(models)
      .where(
        and(eq(models.tenantId, tenantId), eq(models.modelName, name), ne(models.category, 'chat')),
      )
      .orderBy(models.id),
  );
  if (model) return getEndpoint(configuration, model);
  throw new TallybusError(
    'model_not_found',
    `There is no embedding or rerank model "${name}". Add it with the category vector or rerank.`,
  );
}
