import { recordId } from '@tallybus/contracts/ids';
import { apiKeys } from '@tallybus/store/tables/api-keys';
import { users } from '@tallybus/store/tables/users';
import { desc, eq } from 'drizzle-orm';
import { z } from 'zod';
import { getLogin } from '../../auth/caller.ts';
import { changeAsLogin } from '../../auth/change-as-login.ts';
import { getSignOnDeadline } from '../../auth/sign-on-deadline.ts';
import { changeTenant } from '../../crud/change.ts';
import { idsParams } from '../../crud/params.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema, page, pageSchema } from '../../http/envelope.ts';
import {
  apiKeyViewSchema,
  authorizeKeyManagement,
  buildOwnerCondition,
  createApiKey,
  limitExpiry,
  newApiKeySchema,
  revokeApiKey,
  toApiKeyView,
} from './service.ts';

export function registerApiKeyRoutes(app: App, gateway: Gateway): void {
  const { db } = gateway.store;

  app.get(
    '/system/apikey/list',
    {
      config: { permission: 'system:apikey:list' },
      schema: {
        summary: 'List your API keys, or those of a user whom you may edit',
        querystring: z.object({ userId: recordId.optional() }),
        response: pageSchema(apiKeyViewSchema),
      },
    },
    async ({ caller, query: { userId = caller.user.id } }) => {
      await authorizeKeyManagement(db, caller, userId);
      const keys = await db
        .select()
        .from(apiKeys)
        .where(buildOwnerCondition(caller, userId))
        .orderBy(desc(apiKeys.id));
      const [owner] = await db.select().from(users).where(eq(users.id, userId));
      const deadline = owner ? getSignOnDeadline(owner, gateway.ssoKeyDays) : null;
      return page(
        keys.map((key) => toApiKeyView(limitExpiry(key, deadline))),
        keys.length,
      );
    },
  );

  app.post(
    '/system/apikey',
    {
      config: { permission: 'system:apikey:add' },
      schema: {
        summary: 'Create an API key that acts as you. It is shown only this once',
        body: newApiKeySchema,
        response: okSchema(z.object({ id: z.string(), key: z.string() })),
      },
    },
    async ({ caller, body }) => {
      getLogin(caller, 'create keys');
      return ok(await changeAsLogin(gateway, caller, (change) => createApiKey(change, body)));
    },
  );

  app.delete(
    '/system/apikey/:ids',
    {
      config: { permission: 'system:apikey:remove' },
      schema: { summary: 'Revoke API keys', params: idsParams, response: okSchema(z.null()) },
    },
    async ({ caller, params }) => {
      await changeTenant(gateway, caller, async (change) => {
        for (const id of new Set(params.ids)) await revokeApiKey(change, id);
      });
      return ok(null);
    },
  );
}
