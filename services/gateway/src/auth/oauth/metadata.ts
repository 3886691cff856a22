import type { App, Gateway } from '../../gateway.ts';
import { createBaseUrlResolver } from '../../http/base-url.ts';
import { readNetworkSettings } from '../../http/network-settings.ts';
import { mcpScope } from './grants.ts';
import { OauthError } from './oauth-error.ts';

const resourceMetadataPath = '/.well-known/oauth-protected-resource';
const serverMetadataPath = '/.well-known/oauth-authorization-server';

export const clientCapabilities = {
  token_endpoint_auth_method: 'none',
  grant_types: ['authorization_code', 'refresh_token'],
  response_types: ['code'],
};

/** The `WWW-Authenticate` header from which an MCP client starts the flow. */
export function formatChallenge(baseUrl: string, hasToken: boolean): string {
  const error = hasToken ? 'error="invalid_token", ' : '';
  return `Bearer ${error}resource_metadata="${baseUrl}${resourceMetadataPath}", scope="${mcpScope}"`;
}

/** Tokens are issued for `/mcp` only (RFC 8707). */
export function checkResource(baseUrl: string, resource: string | undefined): void {
  const expected = new URL(`${baseUrl}/mcp`).href;
  if (resource === undefined || URL.parse(resource)?.href.replace(/\/$/, '') === expected) return;
  throw new OauthError('invalid_target', `resource must be ${expected}.`);
}

function getResourceMetadata(baseUrl: string): object {
  return {
    resource: `${baseUrl}/mcp`,
    resource_name: 'Tallybus',
    authorization_servers: [baseUrl],
    scopes_supported: [mcpScope],
    bearer_methods_supported: ['header'],
  };
}

function getServerMetadata(baseUrl: string): object {
  return {
    issuer: baseUrl,
    authorization_endpoint: `${baseUrl}/oauth/authorize`,
    token_endpoint: `${baseUrl}/oauth/token`,
    registration_endpoint: `${baseUrl}/oauth/register`,
    revocation_endpoint: `${baseUrl}/oauth/revoke`,
    scopes_supported: [mcpScope],
    response_types_supported: clientCapabilities.response_types,
    grant_types_supported: clientCapabilities.grant_types,
    token_endpoint_auth_methods_supported: ['none'],
    revocation_endpoint_auth_methods_supported: ['none'],
    code_challenge_methods_supported: ['S256'],
    client_id_metadata_document_supported: true,
    authorization_response_iss_parameter_supported: true,
  };
}

/** Clients require these fields at the OpenID path, although no ID token is ever issued. */
function getOpenIdMetadata(baseUrl: string): object {
  return {
    ...getServerMetadata(baseUrl),
    jwks_uri: `${baseUrl}/oauth/jwks`,
    subject_types_supported: ['public'],
    id_token_signing_alg_values_supported: [],
  };
}

export function registerOauthMetadataRoutes(app: App, { env }: Gateway): void {
  const getBaseUrl = createBaseUrlResolver(env);
  const prefix = URL.parse(readNetworkSettings(env).publicUrl ?? '')?.pathname.replace(/\/$/, '');
  function addRoute(path: string, summary: string, getDocument: (baseUrl: string) => object): void {
    app.get(path, { config: { public: true }, schema: { summary } }, (request) =>
      getDocument(getBaseUrl(request)),
    );
  }

  for (const suffix of ['', `${prefix ?? ''}/mcp`]) {
    addRoute(
      resourceMetadataPath + suffix,
      'OAuth metadata of /mcp (RFC 9728)',
      getResourceMetadata,
    );
  }
  const summary = 'OAuth authorization server metadata (RFC 8414)';
  addRoute(serverMetadataPath, summary, getServerMetadata);
  if (!prefix) return;
  addRoute(serverMetadataPath + prefix, summary, getServerMetadata);
  // The only discovery URL below the prefix, and so the only one that every proxy forwards.
  addRoute('/.well-known/openid-configuration', summary, getOpenIdMetadata);
  addRoute('/oauth/jwks', 'An empty key set: tokens are opaque', () => ({ keys: [] }));
}
