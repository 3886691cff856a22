import { isIP } from 'node:net';
import {
  assertSecureTokenEndpoint,
  checkResourceAllowed,
  discoverOAuthServerInfo,
  exchangeAuthorization,
  extractWWWAuthenticateParams,
  IssuerMismatchError,
  OAuthError,
  registerClient,
  startAuthorization,
} from '@modelcontextprotocol/client';
import { hasCode, TallybusError } from '@tallybus/contracts/errors';
import {
  brokerClientMetadata,
  type finishToolSignIn,
  type startToolSignIn,
} from '@tallybus/contracts/mcp-oauth';
import type { RemoteServer } from '@tallybus/contracts/mcp-server-config';
import { resolvePublic } from '@tallybus/runtime/outbound';
import type { Fetch } from '@tallybus/runtime/outbound-http';
import type { Store } from '@tallybus/store/store';
import { mcpTools } from '@tallybus/store/tables/mcp-tools';
import type { z } from 'zod';
import { createOauthFetch, type OauthConnection, toCredentials } from './credentials.ts';

type StartRequest = z.output<typeof startToolSignIn.request>;

interface PendingSignIn {
  connection: OauthConnection;
  codeVerifier: string;
  redirectUri: string;
}

export async function startSignIn(
  store: Store,
  request: StartRequest,
): Promise<z.input<typeof startToolSignIn.reply>> {
  const { server, trusted } = await loadServer(store, request);
  const { redirectUri, state } = request;
  try {
    const { connection, scope } = await discoverConnection(server, trusted, request);
    const { authorizationUrl, codeVerifier } = await startAuthorization(
      connection.metadata.issuer,
      {
        ...connection,
        resource: new URL(connection.resource),
        redirectUrl: redirectUri,
        scope,
        state,
      },
    );
    authorizationUrl.searchParams.set('resource', connection.resource);
    // The browser opens it, so it must not be a `javascript:` URL.
    if (!/^https?:$/.test(authorizationUrl.protocol))
      throw createSignInError('authorization_endpoint is not an HTTP URL');
    assertSecureTokenEndpoint(authorizationUrl);
    const pending: PendingSignIn = { connection, codeVerifier, redirectUri };
    return {
      authorizationUrl: authorizationUrl.href,
      sealedSignIn: store.secrets.seal(JSON.stringify(pending)),
    };
  } catch (error) {
    throw convertError(error, 'discovery or client registration failed');
  }
}

export async function finishSignIn(
  store: Store,
  request: z.output<typeof finishToolSignIn.request>,
): Promise<z.input<typeof finishToolSignIn.reply>> {
  const { connection, ...pending }: PendingSignIn = JSON.parse(
    store.secrets.open(request.sealedSignIn),
  );
  const { server } = await loadServer(store, request);
  if (server.baseUrl !== connection.baseUrl)
    throw createSignInError('baseUrl has changed since it started');
  const tokens = await exchangeAuthorization(connection.metadata.issuer, {
    ...connection,
    ...pending,
    authorizationCode: request.code,
    iss: request.iss,
    fetchFn: createOauthFetch(connection.allowsPrivateAddresses),
  }).catch((error) => Promise.reject(convertError(error, 'the token request failed')));
  return {
    sealedCredentials: store.secrets.seal(JSON.stringify(toCredentials(connection, tokens))),
  };
}

async function loadServer(
  store: Store,
  { tenantId, recordId }: { tenantId: string; recordId: string },
): Promise<{ server: RemoteServer; trusted: boolean }> {
  const record = await (await store.configuration(tenantId)).record(mcpTools, recordId);
  if (record?.type !== 'REMOTE') throw createSignInError(`tool ${recordId} is not of type REMOTE`);
  return {
    server: JSON.parse(store.secrets.open(record.sealedConfig ?? '')),
    trusted: record.trusted,
  };
}

async function discoverConnection(
  { baseUrl, oauth }: RemoteServer,
  trusted: boolean,
  { redirectUri, clientMetadataUrl }: StartRequest,
): Promise<{ connection: OauthConnection; scope: string | undefined }> {
  // The server chooses the further addresses, so a public server may not name private ones.
  // Its DNS answers are its own choice too, so only a literal address or localhost counts.
  const host = new URL(baseUrl).hostname.replace(/^\[|\]$/g, '');
  const isLiteral = isIP(host) !== 0 || host === 'localhost';
  const allowsPrivateAddresses = trusted && isLiteral && (await isPrivateUrl(baseUrl));
  const fetchFn = createOauthFetch(allowsPrivateAddresses);
  const challenge = await fetchChallenge(fetchFn, baseUrl);
  const { authorizationServerMetadata: metadata, resourceMetadata } = await discoverOAuthServerInfo(
    baseUrl,
    { ...challenge, fetchFn },
  );
  if (!metadata) throw createSignInError('the server publishes no OAuth metadata');
  if (!metadata.code_challenge_methods_supported?.includes('S256')) {
    throw createSignInError('the authorization server does not support PKCE with S256');
  }
  const resource = resourceMetadata?.resource ?? baseUrl.replace(/[?#].*/, '');
  if (!checkResourceAllowed({ requestedResource: baseUrl, configuredResource: resource })) {
    throw createSignInError('the resource in the metadata does not match baseUrl');
  }
  const scope = oauth?.scope ?? challenge.scope ?? resourceMetadata?.scopes_supported?.join(' ');

  const getClientInformation = async (): Promise<OauthConnection['clientInformation']> => {
    // The MCP server names the authorization server, and must not choose who gets the secret.
    if (oauth?.clientSecret && oauth.issuer !== metadata.issuer) {
      throw createSignInError(
        `configJson.oauth.clientSecret is sent only to configJson.oauth.issuer, and the server names ${metadata.issuer}`,
      );
    }
    if (oauth?.clientId) return { client_id: oauth.clientId, client_secret: oauth.clientSecret };
    const canUseDocument =
      metadata.client_id_metadata_document_supported && clientMetadataUrl.startsWith('https:');
    if (
      canUseDocument &&
      !(metadata.registration_endpoint && (await isPrivateUrl(clientMetadataUrl)))
    ) {
      return { client_id: clientMetadataUrl };
    }
    if (!metadata.registration_endpoint) {
      throw createSignInError(
        `register a client with the redirect URI ${redirectUri}, and set configJson.oauth.clientId`,
      );
    }
    const application_type = redirectUri.startsWith('https:') ? 'web' : 'native';
    const clientMetadata = {
      ...brokerClientMetadata,
      application_type,
      redirect_uris: [redirectUri],
    };
    return registerClient(metadata.issuer, { metadata, clientMetadata, scope, fetchFn });
  };
  const clientInformation = await getClientInformation();
  return {
    connection: { baseUrl, resource, metadata, clientInformation, allowsPrivateAddresses },
    scope,
  };
}

async function fetchChallenge(
  fetchFn: Fetch,
  baseUrl: string,
): Promise<{ resourceMetadataUrl?: URL; scope?: string }> {
  const response = await fetchFn(baseUrl, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }),
  });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

function isPrivateUrl(url: string): Promise<boolean> {
  const host = new URL(url).hostname.replace(/^\[|\]$/g, '');
  return resolvePublic(host).then(
    () => false,
    (error) => hasCode(error, 'address_refused'),
  );
}

function createSignInError(reason: string): TallybusError {
  return new TallybusError('invalid_request', `OAuth sign-in failed: ${reason}.`);
}

/** Response bodies are omitted, because they may contain secrets. */
function convertError(error: unknown, reason: string): TallybusError {
  if (error instanceof TallybusError) return error;
  if (error instanceof IssuerMismatchError)
    return createSignInError('the issuer is not the expected one');
  return createSignInError(
    error instanceof OAuthError ? `${reason} (${error.code.slice(0, 50)})` : reason,
  );
}
