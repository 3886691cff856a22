import { testTool, toolTestSchema } from '@tallybus/contracts/mcp';
import { z } from 'zod';
import { changeTenant } from '../../crud/change.ts';
import { revisionField } from '../../crud/fields.ts';
import { listQuerySchema } from '../../crud/listing.ts';
import { idParams } from '../../crud/params.ts';
import { createLister } from '../../crud/read.ts';
import { updateRecord } from '../../crud/save.ts';
import { viewSchema } from '../../crud/view.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema } from '../../http/envelope.ts';
import { upsertBuiltInRecords } from './built-in-records.ts';
import { mcpToolResource, toolOptionSchema, toolStatusSchema } from './resource.ts';
import { registerToolSignInRoutes } from './sign-in-routes.ts';

const listingPaths = new Set(
  ['list', 'all', 'options', 'export'].map((suffix) => `/mcp/tool/${suffix}`),
);

export function registerMcpToolRoutes(app: App, gateway: Gateway): void {
  registerListingRoutes(app, gateway);
  registerActionRoutes(app, gateway);
  registerToolSignInRoutes(app, gateway);
}

function registerListingRoutes(app: App, gateway: Gateway): void {
  const listTools = createLister(mcpToolResource);

  app.addHook('preHandler', async ({ routeOptions, caller }) => {
    if (!listingPaths.has(routeOptions.url ?? '')) return;
    await upsertBuiltInRecords(gateway, caller.identity.tenantId).catch((err: unknown) => {
      gateway.logger.warn({ err }, 'built-in tools were not brought up to date');
    });
  });

  app.get(
    '/mcp/tool/all',
    {
      config: { permission: 'mcp:tool:list' },
      schema: {
        summary: 'List tools without paging',
        querystring: listQuerySchema(mcpToolResource),
        response: okSchema(z.array(viewSchema(mcpToolResource))),
      },
    },
    async ({ caller, query }) => {
      const { rows, total } = await listTools(caller, { ...query, pageSize: undefined });
      return { ...ok(rows), success: true, total };
    },
  );

  app.get(
    '/mcp/tool/options',
    {
      config: { permission: 'agent:agent:list' },
      schema: {
        summary: 'The tools that an agent can select',
        response: okSchema(z.array(toolOptionSchema)),
      },
    },
    async ({ caller }) => {
      const { rows } = await listTools(caller, { status: 'ENABLED' });
      return ok(rows.map((row) => toolOptionSchema.parse(row)));
    },
  );
}

function registerActionRoutes(app: App, gateway: Gateway): void {
  app.put(
    '/mcp/tool/:id/status',
    {
      config: { permission: 'mcp:tool:edit' },
      schema: {
        summary: 'Enable or disable a tool',
        params: idParams,
        querystring: z.object({ status: toolStatusSchema, revision: revisionField }),
        response: okSchema(z.null()),
      },
    },
    async ({ caller, params: { id }, query }) => {
      await changeTenant(gateway, caller, (change) =>
        updateRecord(change, mcpToolResource, { id, revision: query.revision, body: query }),
      );
      return ok(null);
    },
  );

  app.post(
    '/mcp/tool/:id/test',
    {
      config: { permission: 'mcp:tool:test' },
      schema: {
        summary: 'Connect to a tool and list its functions, without calling any',
        params: idParams,
        response: okSchema(toolTestSchema),
      },
    },
    async ({ caller: { identity }, params }) =>
      ok(await gateway.bus.request(testTool, { identity, recordId: params.id })),
  );
}
