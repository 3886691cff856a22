import { auth, Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { TokenSource } from '@tallybus/mcp-broker/oauth/token-source';
import { mcpCredentials } from '@tallybus/store/tables/mcp-credentials';
import { oauthGrants } from '@tallybus/store/tables/oauth-grants';
import { generateToken, hashToken } from '@tallybus/store/tokens';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { augustRows, chartAugust } from './sales-script.ts';

const stack = await startDemoStack();
afterAll(() => stack.stop());
const { client: admin, store } = stack;
const serverUrl = `${stack.url}/mcp`;
const redirect_uri = 'https://assistant.example/callback';

async function postForm(path, fields) {
  const response = await fetch(stack.url + path, {
    method: 'POST',
    body: new URLSearchParams(fields),
  });
  return response.json();
}
async function register(redirect_uris) {
  const headers = { 'content-type': 'application/json' };
  const body = JSON.stringify({ client_name: 'Assistant', redirect_uris });
  return (await fetch(`${stack.url}/oauth/register`, { method: 'POST', headers, body })).json();
}
/** Does what the consent page does, and returns the parameters of the redirect. */
async function submitConsent(params, user = admin) {
  const { redirectUrl } = await user.call('POST', '/oauth/consent', { approved: true, ...params });
  return Object.fromEntries(new URL(redirectUrl).searchParams);
}
/** 405 means that the token was accepted. */
async function getStatus(token, path = '/mcp') {
  return (await fetch(stack.url + path, { headers: { authorization: `Bearer ${token}` } })).status;
}

const { client_id } = await register([redirect_uri]);
const code_verifier = generateToken();
const request = {
  response_type: 'code',
  client_id,
  redirect_uri,
  code_challenge: hashToken(code_verifier),
  code_challenge_method: 'S256',
};
const redeemCode = (code, fields = {}) =>
  postForm('/oauth/token', {
    grant_type: 'authorization_code',
    client_id,
    code,
    code_verifier,
    ...fields,
  });
const createTokens = async (user = admin) => redeemCode((await submitConsent(request, user)).code);
const refreshTokens = ({ refresh_token }) =>
  postForm('/oauth/token', { grant_type: 'refresh_token', client_id, refresh_token });
const expireAccessTokens = () =>
  store.db.update(oauthGrants).set({ accessExpireTime: new Date(0) });

test('the official client completes the flow, refreshes its token and asks a question', async () => {
  const saved = {};
  const authProvider = {
    redirectUrl: redirect_uri,
    clientMetadata: { client_name: 'Assistant', redirect_uris: [redirect_uri] },
    redirectToAuthorization: (url) => {
      saved.url = url;
    },
  };
  for (const name of ['clientInformation', 'tokens', 'codeVerifier', 'discoveryState']) {
    authProvider[name] = () => saved[name];
    authProvider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => {
      saved[name] = value;
    };
  }
  const mcp = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } });
  onTestFinished(() => mcp.close());
  const connect = () =>
    mcp.connect(new StreamableHTTPClientTransport(new URL(serverUrl), { authProvider }));
  await expect(connect()).rejects.toThrow('Unauthorized');
  const { code, iss } = await submitConsent(Object.fromEntries(saved.url.searchParams));
  await auth(authProvider, { serverUrl, authorizationCode: code, iss });
  await connect();

  const firstTokens = saved.tokens;
  await expireAccessTokens();
  stack.model.script([chartAugust]);
  const { structuredContent } = await mcp.callTool({
    name: 'askAgent',
    arguments: { agent: stack.agentId, question: 'August?' },
  });
  expect(structuredContent.results[0].rows).toEqual(augustRows);
  expect(saved.tokens.refresh_token).not.toBe(firstTokens.refresh_token);
  for (const path of ['/system/user/getInfo', '/v1/models', '/mcp/tool/list']) {
    expect(await getStatus(saved.tokens.access_token, path)).toBe(401);
  }
  expect((await fetch(serverUrl)).headers.get('www-authenticate')).toContain(
    `resource_metadata="${stack.url}/.well-known/oauth-protected-resource"`,
  );
});

test('invalid registrations, authorization requests and codes are rejected', async () => {
  for (const uri of ['javascript:alert(1)', 'http://assistant.example/', `${redirect_uri}#a`]) {
    expect((await register([uri])).error).toBe('invalid_redirect_uri');
  }
  for (const [fields, message] of [
    [{ redirect_uri: `${redirect_uri}/other` }, 'redirect_uri'],
    [{ code_challenge_method: 'plain' }, 'code_challenge_method'],
    [{ resource: `${stack.url}/v1` }, 'resource'],
    [{ client_id: 'tbc.e30' }, 'client_id'],
    [{ client_id: `${stack.url.replace('http:', 'https:')}/client.json` }, 'private'],
  ]) {
    await expect(submitConsent({ ...request, ...fields })).rejects.toThrow(message);
  }
  expect(await submitConsent({ ...request, approved: false, state: 'a&b' })).toEqual({
    error: 'access_denied',
    state: 'a&b',
    iss: stack.url,
  });
  for (const fields of [
    { code_verifier: generateToken() },
    { client_id: 'other' },
    { redirect_uri: 'https://other.example/' },
  ]) {
    const { code } = await submitConsent(request);
    expect((await redeemCode(code, fields)).error).toBe('invalid_grant');
    expect((await redeemCode(code)).error).toBe('invalid_grant');
  }
});

test('a grant ends on refresh token reuse, on revocation, and with a password change', async () => {
  const user = await stack.addUser('grantor');
  const userId = (await user.call('GET', '/system/user/getInfo')).user.id;
  async function revokeOnProfilePage() {
    const [{ id }] = (await user.call('GET', '/oauth/grant/list')).rows;
    await expect(admin.call('DELETE', `/oauth/grant/${id}`)).rejects.toThrow('no OAuth grant');
    await user.call('DELETE', `/oauth/grant/${id}`);
  }
  for (const endGrant of [
    (first) => refreshTokens(first),
    (_, current) => postForm('/oauth/revoke', { token: current.refresh_token }),
    revokeOnProfilePage,
    () => admin.call('PUT', '/system/user', { id: userId, password: generateToken() }),
  ]) {
    const first = await createTokens(user);
    const current = await refreshTokens(first);
    expect(await getStatus(current.access_token)).toBe(405);
    await endGrant(first, current);
    expect(await getStatus(current.access_token)).toBe(401);
    expect((await refreshTokens(current)).error).toBe('invalid_grant');
  }
});

test('the broker signs in, refreshes once across replicas, and drops tokens with the address', async () => {
  const id = await admin.call('POST', '/mcp/tool', {
    name: 'Self',
    type: 'REMOTE',
    configJson: { baseUrl: serverUrl },
  });
  const testTool = () => admin.call('POST', `/mcp/tool/${id}/test`);
  expect((await testTool()).message).toContain('sign in with OAuth');
  const { authorizationUrl } = await admin.call('POST', `/mcp/tool/${id}/oauth`);
  const response = await submitConsent(Object.fromEntries(new URL(authorizationUrl).searchParams));
  const otherAdmin = await stack.addUser('other', { roles: ['admin'] });
  await expect(otherAdmin.call('POST', '/mcp/tool/oauth/callback', response)).rejects.toThrow(
    'state',
  );
  await admin.call('POST', '/mcp/tool/oauth/callback', response);
  expect((await testTool()).tools).toContain('askAgent');
  await expireAccessTokens();
  expect((await testTool()).tools).toContain('askAgent');

  // A second use of the refresh token would revoke the grant.
  const replicas = [1, 2, 3].map(() => new TokenSource(store, id, serverUrl));
  const staleToken = await replicas[0].getToken();
  expect(JSON.stringify(await store.db.select().from(mcpCredentials))).not.toContain(staleToken);
  const tokens = await Promise.all(replicas.map((replica) => replica.refreshToken(staleToken)));
  expect(new Set([staleToken, ...tokens]).size).toBe(2);
  expect(await getStatus(tokens[0])).toBe(405);

  expect(await new TokenSource(store, id, `${serverUrl}/other`).getToken()).toBeUndefined();
  await admin.call('PUT', '/mcp/tool', { id, configJson: { baseUrl: `${serverUrl}/other` } });
  expect(await admin.call('GET', `/mcp/tool/${id}/oauth`)).toEqual({ signedIn: false });
});
