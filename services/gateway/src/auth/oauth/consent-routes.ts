import { TallybusError } from '@tallybus/contracts/errors';
import { oauthGrants } from '@tallybus/store/tables/oauth-grants';
import { and, desc, eq, gt, type SQL } from 'drizzle-orm';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { idParams } from '../../crud/params.ts';
import type { App, Gateway } from '../../gateway.ts';
import { createBaseUrlResolver } from '../../http/base-url.ts';
import { ok, okSchema, page, pageSchema } from '../../http/envelope.ts';
import { formatTime } from '../../http/time.ts';
import { type Caller, getLogin } from '../caller.ts';
import { issueCode } from './authorization-codes.ts';
import {
  getRedirectTarget,
  matchesRedirectUri,
  maxClientIdLength,
  resolveClient,
} from './clients.ts';
import { findGrant, revokeGrant } from './grants.ts';
import { checkResource } from './metadata.ts';

const authorizationRequestSchema = z.object({
  response_type: z.literal('code'),
  client_id: z.string().max(maxClientIdLength),
  redirect_uri: z.string().max(2000),
  code_challenge: z.string().regex(/^[\w-]{43}$/, 'must be a base64url SHA-256 digest'),
  code_challenge_method: z.literal('S256'),
  state: z.string().max(4000).optional(),
  resource: z.string().max(2000).optional(),
});

export const consentPromptSchema = z.object({
  clientName: z.string().describe('Chosen by the client, and not verified'),
  clientHost: z.string().nullable().describe("The host of the client's metadata document"),
  redirectTarget: z.string().describe('The host or application that receives the access'),
});

export const grantViewSchema = consentPromptSchema
  .omit({ clientHost: true })
  .extend({ id: z.string(), createTime: z.string() });

function buildOwnerCondition({ user }: Caller): SQL | undefined {
  return and(
    eq(oauthGrants.tenantId, user.tenantId),
    eq(oauthGrants.userId, user.id),
    eq(oauthGrants.loginEpoch, user.loginEpoch),
    gt(oauthGrants.expireTime, new Date()),
  );
}

/** The routes of the consent page and the profile page. A grant needs the permissions of an API key. */
export function registerOauthConsentRoutes(app: App, gateway: Gateway): void {
  const { db } = gateway.store;
  const getBaseUrl = createBaseUrlResolver(gateway.env);
  const config = { permission: 'system:apikey:add' };

  // A failure is shown on the page. Redirecting it would make the page an open redirector.
  async function validateRequest(
    request: FastifyRequest,
    { client_id, redirect_uri, resource }: z.output<typeof authorizationRequestSchema>,
  ): Promise<z.output<typeof consentPromptSchema>> {
    getLogin(request.caller, 'authorize an application');
    checkResource(getBaseUrl(request), resource);
    const client = await resolveClient(client_id);
    if (!client.redirect_uris.some((uri) => matchesRedirectUri(uri, redirect_uri))) {
      throw new TallybusError(
        'invalid_request',
        'redirect_uri is not registered for this client_id.',
      );
    }
    const redirectTarget = getRedirectTarget(redirect_uri);
    const clientName = client.client_name || redirectTarget.slice(0, 200);
    return { clientName, clientHost: URL.parse(client_id)?.host ?? null, redirectTarget };
  }

  app.get(
    '/oauth/consent',
    {
      config,
      schema: {
        summary: 'Validate an OAuth authorization request, and describe its client',
        querystring: authorizationRequestSchema,
        response: okSchema(consentPromptSchema),
      },
    },
    async (request) => ok(await validateRequest(request, request.query)),
  );

  app.post(
    '/oauth/consent',
    {
      config,
      schema: {
        summary: 'Approve or deny an OAuth authorization request',
        body: authorizationRequestSchema.extend({ approved: z.boolean() }),
        response: okSchema(z.object({ redirectUrl: z.string() })),
      },
    },
    async (request) => {
      const { body, caller } = request;
      const { clientName } = await validateRequest(request, body);
      const {
        client_id: clientId,
        redirect_uri: redirectUri,
        code_challenge: codeChallenge,
      } = body;
      const { tenantId, id: userId, loginEpoch } = caller.user;
      const consent = { tenantId, userId, loginEpoch, clientId, clientName, redirectUri };
      const url = new URL(redirectUri);
      if (body.approved)
        url.searchParams.set('code', await issueCode(gateway.redis, { consent, codeChallenge }));
      else url.searchParams.set('error', 'access_denied');
      if (body.state !== undefined) url.searchParams.set('state', body.state);
      url.searchParams.set('iss', getBaseUrl(request));
      return ok({ redirectUrl: url.href });
    },
  );

  app.get(
    '/oauth/grant/list',
    {
      config: { permission: 'system:apikey:list' },
      schema: {
        summary: 'List the applications that you have authorized',
        response: pageSchema(grantViewSchema),
      },
    },
    async ({ caller }) => {
      const grants = await db
        .select()
        .from(oauthGrants)
        .where(buildOwnerCondition(caller))
        .orderBy(desc(oauthGrants.id));
      const rows = grants.map(({ id, clientName, redirectUri, createTime }) => ({
        id,
        clientName,
        redirectTarget: getRedirectTarget(redirectUri),
        createTime: formatTime(createTime),
      }));
      return page(rows, rows.length);
    },
  );

  app.delete(
    '/oauth/grant/:id',
    {
      config: { permission: 'system:apikey:remove' },
      schema: {
        summary: "Revoke an application's access",
        params: idParams,
        response: okSchema(z.null()),
      },
    },
    async ({ caller, params }) => {
      const grant = await findGrant(
        db,
        and(buildOwnerCondition(caller), eq(oauthGrants.id, params.id)),
      );
      if (!grant)
        throw new TallybusError('not_found', `There is no OAuth grant with id ${params.id}.`);
      await revokeGrant(gateway, grant, 'user');
      return ok(null);
    },
  );
}
