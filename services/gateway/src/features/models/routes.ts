import { enabledModels } from '@tallybus/store/model-endpoint';
import { z } from 'zod';
import { changeTenant } from '../../crud/change.ts';
import { optionalUnlessBlank } from '../../crud/listing.ts';
import { idParams } from '../../crud/params.ts';
import { findRecord } from '../../crud/read.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema } from '../../http/envelope.ts';
import { discoveredModelSchema, discoverModels, discoveryRequestSchema } from './discover.ts';
import { categoryField, modelResource } from './resource.ts';
import {
  listProviderOptions,
  modelOptionSchema,
  modelTestSchema,
  providerKeySchema,
  providerOptionSchema,
  setProviderKey,
  testModel,
} from './service.ts';

export function registerModelRoutes(app: App, gateway: Gateway): void {
  app.get(
    '/system/model/modelList',
    {
      schema: {
        summary: 'The models that you may chat with',
        querystring: z.object({
          category: optionalUnlessBlank(categoryField).describe('By default `chat`'),
        }),
        response: okSchema(z.array(modelOptionSchema)),
      },
    },
    async ({ caller, query }) => {
      const enabled = await enabledModels(caller.configuration, query.category ?? 'chat');
      return ok(
        enabled.map(({ id, modelName, modelDescribe, providerCode }) => ({
          id,
          modelName,
          // RuoYi's client shows only the description.
          modelDescribe: modelDescribe || modelName,
          providerCode,
        })),
      );
    },
  );

  app.get(
    '/system/model/providerOptions',
    {
      config: { permission: 'system:model:list' },
      schema: {
        summary: 'Providers, for a form',
        response: okSchema(z.array(providerOptionSchema)),
      },
    },
    async ({ caller }) => ok(await listProviderOptions(caller)),
  );

  app.post(
    '/system/model/discover',
    {
      config: { permission: 'system:model:add' },
      schema: {
        summary: 'The models that an endpoint serves',
        body: discoveryRequestSchema,
        response: okSchema(z.array(discoveredModelSchema)),
      },
    },
    async ({ caller, body }) => ok(await discoverModels(gateway, caller, body)),
  );

  app.put(
    '/system/model/batchKeyByProvider',
    {
      config: { permission: 'system:model:edit' },
      schema: {
        summary: "Set the key of all of a provider's models",
        body: providerKeySchema,
        response: okSchema(z.null()),
      },
    },
    async ({ caller, body }) => {
      await changeTenant(gateway, caller, (change) => setProviderKey(change, body));
      return ok(null);
    },
  );

  app.post(
    '/system/model/:id/test',
    {
      config: { permission: 'system:model:test' },
      schema: {
        summary: 'Try text, streaming and a tool call; or an embedding, or a ranking',
        params: idParams,
        response: okSchema(modelTestSchema),
      },
    },
    async ({ caller, params }) => {
      const model = await findRecord(gateway.store.db, modelResource, caller.identity, params.id);
      return ok(await testModel(gateway, caller, model));
    },
  );
}
