import { once } from 'node:events';
import { createServer } from 'node:http';
import { startTestStack } from '@tallybus/cli/test-stack';
import { freePort } from '@tallybus/servers/free-port';
import Provider from 'oidc-provider';
import { onTestFinished } from 'vitest';
import { test } from './harness.ts';
import { startReverseProxy } from './reverse-proxy.ts';

/** An identity provider at which `ada` is logged in already. */
async function startProvider(publicUrl: string): Promise<string> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: 'tallybus',
        client_secret: 's',
        redirect_uris: [`${publicUrl}/auth/sso/callback`],
      },
    ],
    claims: { profile: ['preferred_username', 'groups'] },
    cookies: { keys: ['for-tests'] },
    features: { devInteractions: { enabled: false } },
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, preferred_username: sub, groups: ['staff'] }),
    }),
  });
  const serve = provider.callback();
  server.on('request', async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return serve(request, response);
    const grant = new provider.Grant({ accountId: 'ada', clientId: 'tallybus' });
    grant.addOIDCScope('openid profile email');
    const result = { login: { accountId: 'ada' }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });
  return issuer;
}

test.for(['', '/bi'])('single sign-on returns to %s/profile', async (prefix, { open }) => {
  const port = await freePort();
  const publicUrl = await startReverseProxy({ port, prefix, removesPrefix: true });
  const stack = await startTestStack({
    TALLYBUS_PORT: String(port),
    TALLYBUS_PUBLIC_URL: publicUrl,
    TALLYBUS_OIDC_ISSUER: await startProvider(publicUrl),
    TALLYBUS_OIDC_CLIENT_ID: 'tallybus',
    TALLYBUS_OIDC_CLIENT_SECRET: 's',
    TALLYBUS_OIDC_ROLES: 'staff=user',
    TALLYBUS_OIDC_LABEL: 'Company login',
  });
  onTestFinished(() => stack.stop());

  const page = await open(`${publicUrl}/profile`, { token: null });
  await page.getByRole('link', { name: 'Company login' }).click();
  await page.getByText('Logged in as ada. Roles: user.').waitFor();
  await page.getByText('Your identity provider keeps your password.').waitFor();
  await page.close();
});
