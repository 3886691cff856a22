import { errorStatus } from '@tallybus/contracts/errors';
import { validate } from '@tallybus/contracts/validate';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { App, Gateway } from '../../gateway.ts';
import { createBaseUrlResolver } from '../../http/base-url.ts';
import { convertFastifyError, reportFailure } from '../../http/errors.ts';
import { redeemCode } from './authorization-codes.ts';
import { registerClient } from './clients.ts';
import { createGrant, refreshGrant, revokeToken } from './grants.ts';
import { checkResource, clientCapabilities } from './metadata.ts';
import { OauthError } from './oauth-error.ts';

const tokenRequestSchema = z.looseObject({
  grant_type: z.string(),
  client_id: z.string(),
  resource: z.string().optional(),
});
const codeRequestSchema = tokenRequestSchema.extend({
  code: z.string(),
  code_verifier: z.string().regex(/^[\w.~-]{43,128}$/, 'must be 43 to 128 URL-safe characters'),
  redirect_uri: z.string().optional(),
});
const refreshRequestSchema = z.object({ refresh_token: z.string() });

/** The endpoints that an OAuth client calls. They use OAuth's error format, not the envelope. */
export function registerOauthTokenRoutes(app: App, gateway: Gateway): void {
  const getBaseUrl = createBaseUrlResolver(gateway.env);

  function errorHandler(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
    const { code, message } = reportFailure(convertFastifyError(error, request), gateway.logger);
    const status = errorStatus[code];
    const defaultCode = status >= 500 ? 'server_error' : 'invalid_request';
    const oauthCode = error instanceof OauthError ? error.oauthCode : defaultCode;
    reply.status(status).send({ error: oauthCode, error_description: message });
  }
  const options = { config: { public: true }, errorHandler };

  app.post(
    '/oauth/register',
    { ...options, schema: { summary: 'Register a public OAuth client (RFC 7591)' } },
    ({ body }, reply) => reply.status(201).send({ ...registerClient(body), ...clientCapabilities }),
  );

  app.post(
    '/oauth/token',
    {
      ...options,
      schema: {
        summary: 'Exchange a code or refresh token for tokens for /mcp',
        body: tokenRequestSchema,
      },
    },
    async (request) => {
      const { body } = request;
      checkResource(getBaseUrl(request), body.resource);
      if (body.grant_type === 'authorization_code') {
        return createGrant(
          gateway,
          await redeemCode(gateway.redis, validate(codeRequestSchema, body)),
        );
      }
      if (body.grant_type === 'refresh_token') {
        return refreshGrant(
          gateway,
          validate(refreshRequestSchema, body).refresh_token,
          body.client_id,
        );
      }
      throw new OauthError(
        'unsupported_grant_type',
        'grant_type must be authorization_code or refresh_token.',
      );
    },
  );

  app.post(
    '/oauth/revoke',
    {
      ...options,
      schema: {
        summary: 'Revoke the grant of a token (RFC 7009)',
        body: z.object({ token: z.string() }),
      },
    },
    async ({ body }) => {
      await revokeToken(gateway, body.token);
      return {};
    },
  );
}
