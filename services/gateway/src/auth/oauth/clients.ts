import { TallybusError } from '@tallybus/contracts/errors';
import { guardedFetch } from '@tallybus/runtime/outbound-http';
import { z } from 'zod';
import { OauthError } from './oauth-error.ts';

export const maxClientIdLength = 4000;
const maxDocumentBytes = 64 * 1024;
const documentTimeoutMs = 5000;
const registeredIdPrefix = 'tbc.';
const loopbackHosts = ['localhost', '127.0.0.1', '[::1]'];
/** Schemes of desktop applications: a reversed domain name (RFC 8252), or a known editor. */
const applicationScheme = /^([a-z][a-z\d-]*(\.[a-z\d-]+)+|cursor|vscode|vscode-insiders):$/;

function isLoopback({ protocol, hostname }: URL): boolean {
  return protocol === 'http:' && loopbackHosts.includes(hostname);
}

export function isValidRedirectUri(uri: string): boolean {
  const url = URL.parse(uri);
  if (!url || uri.includes('#') || url.username || url.password) return false;
  return url.protocol === 'https:' || isLoopback(url) || applicationScheme.test(url.protocol);
}

/** An exact match, except for a loopback port, which a native client chooses at run time. */
export function matchesRedirectUri(registeredUri: string, requestedUri: string): boolean {
  if (!isValidRedirectUri(requestedUri)) return false;
  if (registeredUri === requestedUri) return true;
  const [registered, requested] = [URL.parse(registeredUri), new URL(requestedUri)];
  if (!registered || !isLoopback(registered)) return false;
  registered.port = requested.port;
  return registered.href === requested.href;
}

/** Where a redirect URI delivers the authorization code, for display. */
export function getRedirectTarget(uri: string): string {
  const url = new URL(uri);
  return /^https?:$/.test(url.protocol) ? url.host : `${url.protocol}//${url.host}`;
}

const clientSchema = z.object({
  client_name: z
    .string()
    .max(200)
    // Control and bidirectional characters could disguise the text of the consent page.
    .transform((name) => name.replace(/\p{C}/gu, '').trim())
    .optional(),
  redirect_uris: z.array(z.string().max(2000)).min(1).max(20),
});
export type OauthClient = z.output<typeof clientSchema>;

const documentSchema = clientSchema.extend({
  client_id: z.string(),
  token_endpoint_auth_method: z.string().default('none'),
  token_endpoint_auth_methods_supported: z.array(z.string()).default([]),
});

/**
 * Dynamic client registration (RFC 7591). Anyone may register, so the id only encodes the metadata:
 * a signature would prove nothing, and an anonymous request stores nothing.
 */
export function registerClient(metadata: unknown): OauthClient & { client_id: string } {
  const { data: client, error } = clientSchema.safeParse(metadata);
  if (error) throw new OauthError('invalid_client_metadata', z.prettifyError(error));
  if (!client.redirect_uris.every(isValidRedirectUri)) {
    const message =
      'redirect_uris: each must use https, http on a loopback host, or an application scheme, and have no fragment.';
    throw new OauthError('invalid_redirect_uri', message);
  }
  const clientId = registeredIdPrefix + Buffer.from(JSON.stringify(client)).toString('base64url');
  if (clientId.length <= maxClientIdLength) return { ...client, client_id: clientId };
  throw new OauthError(
    'invalid_client_metadata',
    'client_name and redirect_uris exceed 2,900 bytes.',
  );
}

export async function resolveClient(clientId: string): Promise<OauthClient> {
  try {
    if (!clientId.startsWith(registeredIdPrefix)) return await fetchClientDocument(clientId);
    const encoded = clientId.slice(registeredIdPrefix.length);
    // The decoder skips other characters, so the id could also parse as a publisher's URL.
    if (!/^[\w-]+$/.test(encoded)) throw createClientError('is not a registered id');
    return clientSchema.parse(JSON.parse(Buffer.from(encoded, 'base64url').toString()));
  } catch (error) {
    if (error instanceof TallybusError) throw error;
    throw createClientError('its metadata is unreachable or invalid');
  }
}

/** A Client ID Metadata Document: the id is the HTTPS URL of the client's metadata. */
async function fetchClientDocument(clientId: string): Promise<OauthClient> {
  const url = URL.parse(clientId);
  if (url?.protocol !== 'https:' || url.href !== clientId || url.pathname === '/' || url.hash) {
    throw createClientError('must come from /oauth/register, or be an https URL with a path');
  }
  const response = await guardedFetch({ trusted: false })(url, {
    headers: { accept: 'application/json' },
    signal: AbortSignal.timeout(documentTimeoutMs),
  });
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of response.body ?? []) {
    byteCount += chunk.length;
    if (byteCount > maxDocumentBytes) throw createClientError('its metadata exceeds 64 KB');
    chunks.push(chunk);
  }
  if (!response.ok) throw createClientError(`its URL responded with HTTP ${response.status}`);
  const document = documentSchema.parse(JSON.parse(Buffer.concat(chunks).toString()));
  if (document.client_id !== clientId)
    throw createClientError('its metadata has another client_id');
  const methods = [
    document.token_endpoint_auth_method,
    ...document.token_endpoint_auth_methods_supported,
  ];
  if (!methods.includes('none'))
    throw createClientError('token_endpoint_auth_method must be "none"');
  return document;
}

function createClientError(reason: string): TallybusError {
  return new TallybusError('invalid_request', `client_id: ${reason}.`);
}
