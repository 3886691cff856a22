import { once } from 'node:events';
import { mkdtempDisposableSync, readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setDefaultCACertificates } from 'node:tls';
import { issueCertificate } from '@tallybus/testing/certificates';
import { expect, onTestFinished, test, vi } from 'vitest';
import { matchesRedirectUri, resolveClient } from './clients.ts';

test.each([
  ['http://127.0.0.1/cb', 'http://127.0.0.1:5000/cb', true],
  ['http://127.0.0.1/cb', 'http://127.0.0.1:5000/other', false],
  ['https://app.example/cb', 'https://app.example:8443/cb', false],
  ['javascript:alert(1)', 'javascript:alert(1)', false],
])('registered %s, requested %s: %s', (registered, requested, expected) => {
  expect(matchesRedirectUri(registered, requested)).toBe(expected);
});

test('a client metadata document is fetched behind the address guard, and validated', async () => {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'oauth-'));
  const authority = issueCertificate(directory.path, 'authority');
  const { key, cert } = issueCertificate(directory.path, 'server', {
    by: authority,
    to: 'IP:127.0.0.1',
  });
  setDefaultCACertificates([readFileSync(authority.cert, 'utf8')]);
  let fields = {};
  const server = createServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    (_, response) => {
      const document = {
        client_id: clientId,
        client_name: 'App',
        redirect_uris: ['https://app.example/'],
      };
      response.end(JSON.stringify({ ...document, ...fields }));
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    vi.unstubAllEnvs();
  });
  const clientId = `https://127.0.0.1:${server.address().port}/client.json`;

  await expect(resolveClient(clientId)).rejects.toMatchObject({ code: 'address_refused' });
  vi.stubEnv('TALLYBUS_ALLOWED_HOSTS', '127.0.0.1');
  expect((await resolveClient(clientId)).client_name).toBe('App');
  for (const [invalidFields, message] of [
    [{ client_id: 'https://app.example/client.json' }, 'another client_id'],
    [{ token_endpoint_auth_method: 'private_key_jwt' }, 'token_endpoint_auth_method'],
    [{ padding: 'x'.repeat(70_000) }, '64 KB'],
  ]) {
    fields = invalidFields;
    await expect(resolveClient(clientId)).rejects.toThrow(message);
  }
});

test('a registered id that also parses as a URL is refused', async () => {
  const metadata = { client_name: 'App', redirect_uris: ['https://app.example/'] };
  const encoded = Buffer.from(JSON.stringify(metadata)).toString('base64url');
  expect((await resolveClient(`tbc.${encoded}`)).client_name).toBe('App');
  const disguised = `tbc.${encoded.slice(0, 4)}:${encoded.slice(4)}`;
  await expect(resolveClient(disguised)).rejects.toThrow('is not a registered id');
});
