import { TallybusError } from '@tallybus/contracts/errors';
import {
  brokerClientMetadata,
  finishToolSignIn,
  startToolSignIn,
} from '@tallybus/contracts/mcp-oauth';
import { mapRedisOutage } from '@tallybus/store/redis';
import { mcpCredentials } from '@tallybus/store/tables/mcp-credentials';
import { mcpTools } from '@tallybus/store/tables/mcp-tools';
import { generateToken, hashToken } from '@tallybus/store/tokens';
import { and, eq } from 'drizzle-orm';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { auditChange, changeTenant } from '../../crud/change.ts';
import { idParams } from '../../crud/params.ts';
import type { App, Gateway } from '../../gateway.ts';
import { createBaseUrlResolver } from '../../http/base-url.ts';
import { ok, okSchema } from '../../http/envelope.ts';

const signInTtlSeconds = 600;
const clientMetadataPath = '/oauth/client-metadata.json';
const callbackSchema = z.object({
  state: z.string().max(200),
  code: z.string().max(8000),
  iss: z.string().max(2000).optional(),
});

/** The key includes the user, so that nobody else can finish a sign-in. */
function getStateKey({ user }: Caller, state: string): string {
  return `tallybus:tool-sign-in:${user.id}:${hashToken(state)}`;
}

function createNotFoundError(id: string): TallybusError {
  return new TallybusError('not_found', `There is no tool ${id}.`);
}

async function requireTool({ configuration }: Caller, id: string): Promise<void> {
  if (!(await configuration.record(mcpTools, id))) throw createNotFoundError(id);
}

/** Null signs out. */
function saveCredentials(
  gateway: Gateway,
  caller: Caller,
  id: string,
  sealedCredentials: string | null,
): Promise<void> {
  const { tenantId } = caller.identity;
  const { secrets } = gateway.store;
  return changeTenant(gateway, caller, async (change) => {
    const { db } = change;
    const isRecord = and(eq(mcpTools.id, id), eq(mcpTools.tenantId, tenantId));
    const [tool] = await db.select().from(mcpTools).where(isRecord);
    if (!tool?.sealedConfig) throw createNotFoundError(id);
    await db
      .insert(mcpCredentials)
      .values({ id, tenantId, sealedCredentials })
      .onDuplicateKeyUpdate({ set: { sealedCredentials } });
    // A new ciphertext makes every broker reconnect, so no session outlives its credentials.
    await db
      .update(mcpTools)
      .set({ sealedConfig: secrets.seal(secrets.open(tool.sealedConfig)) })
      .where(isRecord);
    const verb = sealedCredentials ? 'signin' : 'signout';
    await auditChange(change, { thing: 'tool', verb, id, detail: { name: tool.name } });
  });
}

/** The broker's OAuth sign-in to a remote MCP server. */
export function registerToolSignInRoutes(app: App, gateway: Gateway): void {
  const { bus, redis, store } = gateway;
  const getBaseUrl = createBaseUrlResolver(gateway.env);
  const config = { permission: 'mcp:tool:edit' };
  const getClientUrls = (
    request: FastifyRequest,
  ): { redirectUri: string; clientMetadataUrl: string } => ({
    redirectUri: `${getBaseUrl(request)}/oauth/callback`,
    clientMetadataUrl: getBaseUrl(request) + clientMetadataPath,
  });

  app.get(
    clientMetadataPath,
    { config: { public: true }, schema: { summary: "The broker's OAuth client metadata" } },
    (request) => {
      const { redirectUri, clientMetadataUrl } = getClientUrls(request);
      return {
        ...brokerClientMetadata,
        client_id: clientMetadataUrl,
        redirect_uris: [redirectUri],
      };
    },
  );

  app.get(
    '/mcp/tool/:id/oauth',
    {
      config,
      schema: {
        summary: 'Whether a tool is signed in with OAuth',
        params: idParams,
        response: okSchema(z.object({ signedIn: z.boolean() })),
      },
    },
    async ({ caller, params: { id } }) => {
      await requireTool(caller, id);
      const [row] = await store.db.select().from(mcpCredentials).where(eq(mcpCredentials.id, id));
      return ok({ signedIn: Boolean(row?.sealedCredentials) });
    },
  );

  app.post(
    '/mcp/tool/:id/oauth',
    {
      config,
      schema: {
        summary: "Start a tool's OAuth sign-in",
        params: idParams,
        response: okSchema(z.object({ authorizationUrl: z.string() })),
      },
    },
    async (request) => {
      const {
        caller,
        params: { id: recordId },
      } = request;
      await requireTool(caller, recordId);
      const state = generateToken();
      const { authorizationUrl, sealedSignIn } = await bus.request(startToolSignIn, {
        tenantId: caller.identity.tenantId,
        recordId,
        state,
        ...getClientUrls(request),
      });
      const pending = JSON.stringify({ recordId, sealedSignIn });
      await mapRedisOutage(redis.set(getStateKey(caller, state), pending, 'EX', signInTtlSeconds));
      return ok({ authorizationUrl });
    },
  );

  app.post(
    '/mcp/tool/oauth/callback',
    {
      config,
      schema: {
        summary: "Finish a tool's OAuth sign-in",
        body: callbackSchema,
        response: okSchema(z.object({ id: z.string() })),
      },
    },
    async ({ caller, body: { state, ...response } }) => {
      const stored = await mapRedisOutage(redis.getdel(getStateKey(caller, state)));
      if (!stored)
        throw new TallybusError(
          'invalid_request',
          'state is unknown or expired. Start the sign-in again.',
        );
      const pending: { recordId: string; sealedSignIn: string } = JSON.parse(stored);
      const { sealedCredentials } = await bus.request(finishToolSignIn, {
        tenantId: caller.identity.tenantId,
        ...pending,
        ...response,
      });
      await saveCredentials(gateway, caller, pending.recordId, sealedCredentials);
      return ok({ id: pending.recordId });
    },
  );

  app.delete(
    '/mcp/tool/:id/oauth',
    {
      config,
      schema: {
        summary: "Delete a tool's OAuth tokens",
        params: idParams,
        response: okSchema(z.null()),
      },
    },
    async ({ caller, params }) => {
      await saveCredentials(gateway, caller, params.id, null);
      return ok(null);
    },
  );
}
