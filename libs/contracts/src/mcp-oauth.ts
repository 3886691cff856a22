import { z } from 'zod';
import { defineRequest } from './subject.ts';

const recordSchema = z.object({ tenantId: z.string(), recordId: z.string() });

/** Discovers the server's authorization server, and registers with it if necessary. */
export const startToolSignIn = defineRequest({
  name: 'tallybus.mcp.sign-in.start',
  request: recordSchema.extend({
    redirectUri: z.string(),
    clientMetadataUrl: z.string(),
    state: z.string(),
  }),
  reply: z.object({ authorizationUrl: z.string(), sealedSignIn: z.string() }),
  idempotent: true,
});

/** Exchanges the authorization code. The caller stores the credentials. */
export const finishToolSignIn = defineRequest({
  name: 'tallybus.mcp.sign-in.finish',
  request: recordSchema.extend({
    sealedSignIn: z.string(),
    code: z.string(),
    iss: z.string().optional(),
  }),
  reply: z.object({ sealedCredentials: z.string() }),
  idempotent: false,
});

/** The broker's metadata as an OAuth client. */
export const brokerClientMetadata = {
  client_name: 'Tallybus',
  grant_types: ['authorization_code', 'refresh_token'],
  response_types: ['code'],
  token_endpoint_auth_method: 'none',
};
