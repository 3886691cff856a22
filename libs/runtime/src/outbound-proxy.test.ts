import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setDefaultCACertificates } from 'node:tls';
import { issueCertificate } from '@tallybus/testing/certificates';
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { guardedFetch } from './outbound-http.ts';
import { findProxyUrl } from './outbound-proxy.ts';

// No test queries a real resolver, and the only "public" address is this file's own server.
vi.mock('node:dns/promises', () => ({ lookup: vi.fn() }));
vi.mock('./outbound-ranges.ts', () => ({
  isPublicAddress: (address) => address === '127.0.0.1',
  isLoopbackHost: (host) => host === 'localhost',
}));

test.each([
  ['https://api.test', '', true],
  ['http://api.test', '', false],
  ['https://localhost', '', false],
  ['https://api.test', 'other.test, *', false],
  ['https://a.corp.test', 'CORP.test', false],
  ['https://a.corp.test', '.corp.test', false],
  ['https://a.corp.test', '*.corp.test', false],
  ['https://notcorp.test', 'corp.test', true],
  ['https://api.test', 'api.test:443', false],
  ['https://api.test', 'api.test:8443', true],
  ['https://10.1.2.3', 'fd00::/8,10.0.0.0/8', false],
  ['https://11.1.2.3', '10.0.0.0/8', true],
  ['https://[fd00::1]', 'fd00::1', false],
  ['https://[fd00::1]:8443', '[fd00::1]:8443', false],
])('%s with NO_PROXY=%s uses HTTPS_PROXY: %s', (url, NO_PROXY, isProxied) => {
  const proxyUrl = findProxyUrl(new URL(url), { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY });
  expect(proxyUrl).toBe(isProxied ? 'http://proxy.test:3128/' : undefined);
});

test('an invalid proxy URL is reported without its password', () => {
  expect(() =>
    findProxyUrl(new URL('https://api.test'), { https_proxy: 'ftp://a:secret@b' }),
  ).toThrow(/^HTTPS_PROXY must be an http:\/\/, https:\/\/ or socks5:\/\/ URL\.$/);
});

describe('through a proxy', async () => {
  const directory = mkdtempSync(join(tmpdir(), 'tallybus-proxy-'));
  const authority = issueCertificate(directory, 'ca');
  const { cert, key } = issueCertificate(directory, 'api', { by: authority, to: 'DNS:api.test' });
  setDefaultCACertificates([readFileSync(authority.cert, 'utf8')]);
  const target = createTlsServer(
    { cert: readFileSync(cert), key: readFileSync(key) },
    (request, response) =>
      response.writeHead(200, { connection: 'close' }).end(request.headers.host),
  );
  const proxyRequests = [];
  const proxy = createServer((request, response) => {
    proxyRequests.push(`${request.method} ${request.url}`);
    response.end('forwarded');
  }).on('connect', (request, socket) => {
    proxyRequests.push(`CONNECT ${request.url} ${request.headers['proxy-authorization']}`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const upstream = connect(port, '127.0.0.1');
    socket.pipe(upstream).pipe(socket);
    for (const end of [socket, upstream]) end.on('error', () => end.destroy());
  });
  await Promise.all(
    [target, proxy].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')),
  );
  const { port } = target.address();
  const credentials = `Basic ${btoa('user:secret')}`;
  const fetchText = async (url, trusted) => (await guardedFetch({ trusted })(url)).text();

  beforeEach(() => {
    proxyRequests.length = 0;
    const proxyUrl = `http://user:secret@127.0.0.1:${proxy.address().port}`;
    const env = { https_proxy: proxyUrl, http_proxy: proxyUrl, no_proxy: 'direct.test' };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    lookup.mockResolvedValue([{ address: '127.0.0.1', family: 4 }]);
  });
  afterAll(() => {
    for (const server of [target, proxy]) server.close().closeAllConnections();
    vi.unstubAllEnvs();
    rmSync(directory, { recursive: true });
  });

  test("the operator's host is tunnelled by name, and a private CA is trusted", async () => {
    expect(await fetchText(`https://api.test:${port}`, true)).toBe(`api.test:${port}`);
    expect(await fetchText('http://api.test/v1', true)).toBe('forwarded');
    expect(proxyRequests).toEqual([
      `CONNECT api.test:${port} ${credentials}`,
      'GET http://api.test/v1',
    ]);
  });

  test("a tenant's host is tunnelled by its checked address, and verified by name", async () => {
    expect(await fetchText(`https://api.test:${port}`, false)).toBe(`api.test:${port}`);
    expect(proxyRequests).toEqual([`CONNECT 127.0.0.1:${port} ${credentials}`]);
    await expect(fetchText(`https://other.test:${port}`, false)).rejects.toThrow('fetch failed');
  });

  test("a tenant's private address never reaches the proxy", async () => {
    lookup.mockResolvedValue([{ address: '127.0.0.2', family: 4 }]);
    for (const origin of [
      'https://api.test',
      'http://api.test',
      'https://127.0.0.2',
      'https://localhost',
      'https://direct.test',
    ]) {
      await expect(fetchText(`${origin}:${port}`, false)).rejects.toMatchObject({
        code: 'address_refused',
      });
    }
    expect(proxyRequests).toEqual([]);
  });
});
