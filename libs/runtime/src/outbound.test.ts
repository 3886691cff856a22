import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { checkHost, checkUrl, resolveAllowed } from './outbound.ts';
import { guardedFetch } from './outbound-http.ts';
import { isPublicAddress } from './outbound-ranges.ts';

// No test asks a real resolver, or connects to anything but its own server.
vi.mock('node:dns/promises', () => ({ lookup: vi.fn() }));
const resolveTo = (...addresses) =>
  lookup.mockImplementation(async () =>
    addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 })),
  );

const tenant = { trusted: false, env: {} };
const refused = expect.objectContaining({ code: 'address_refused' });

test.each([
  '127.0.0.1',
  '0.0.0.0',
  '10.1.2.3',
  '172.16.0.1',
  '192.168.1.1',
  '169.254.1.1',
  '100.64.0.1',
  '198.18.0.1',
  '224.0.0.1',
  '::',
  '::1',
  'fe80::1',
  'fd00::1',
  '::ffff:10.0.0.1',
  '::a00:1',
  '64:ff9b::a00:1',
  '2002:a00:1::',
])('%s is not public', (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

describe('on save', () => {
  test.each([
    'https://localhost/v1',
    'https://2130706433/',
    'https://0x7f.1/',
    'https://[::ffff:127.0.0.1]/',
    'http://example.com/',
    'ftp://example.com/',
    'https://user:secret@example.com/',
    'example.com',
  ])('a tenant cannot save %s', (url) => {
    expect(() => checkUrl(url, tenant)).toThrow(refused);
  });

  test.each(['', '/run/database.sock', '[::1]', 'LOCALHOST'])('nor the host "%s"', (host) => {
    expect(() => checkHost(host, tenant)).toThrow(refused);
  });

  test('plain HTTP is for loopback, listed hosts and the model in the environment', () => {
    const env = {
      TALLYBUS_ALLOWED_HOSTS: 'GPU.lan, 10.0.0.5:8000',
      TALLYBUS_MODEL_URL: 'http://10.0.0.9/v1',
    };
    const saves = (url, trusted) => () => checkUrl(url, { trusted, env });
    expect(saves('https://example.com/v1', false)).not.toThrow();
    expect(saves('http://gpu.lan:1234/v1', false)).not.toThrow();
    expect(saves('http://10.0.0.5:8000/v1', false)).not.toThrow();
    expect(saves('http://10.0.0.5:8001/v1', false)).toThrow(refused);
    expect(saves('http://localhost:11434/v1', true)).not.toThrow();
    expect(saves('http://10.0.0.9/v1', true)).not.toThrow();
    expect(saves('http://10.0.0.9/v1', false)).toThrow(refused);
    expect(saves('http://10.0.0.8/v1', true)).toThrow('needs https://');
  });
});

test('a driver gets the checked address, unless any answer is private', async () => {
  resolveTo('2600::1', '93.184.216.34');
  expect(await resolveAllowed('db.test', tenant)).toBe('93.184.216.34');
  resolveTo('93.184.216.34', '10.0.0.1');
  await expect(resolveAllowed('db.test', tenant)).rejects.toEqual(refused);
  expect(await resolveAllowed('db.test', { trusted: true })).toBe('db.test');
});

describe('fetch', () => {
  async function startServer() {
    const seen = { connections: 0, paths: [] };
    const server = createServer((request, response) => {
      seen.paths.push(request.url);
      if (request.url === '/moved') response.writeHead(302, { location: '/target' });
      response.end('hello');
    }).on('connection', () => seen.connections++);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => {
      server.close().closeAllConnections();
      vi.unstubAllEnvs();
    });
    const { port } = server.address();
    return { seen, port, url: `http://127.0.0.1:${port}` };
  }

  test('a tenant reaches loopback by neither literal, name nor a pooled connection', async () => {
    const { seen, port, url } = await startServer();
    expect(await (await guardedFetch({ trusted: true })(url)).text()).toBe('hello');
    resolveTo('127.0.0.1');
    for (const address of [url, `http://rebound.test:${port}`, `https://rebound.test:${port}`]) {
      await expect(guardedFetch(tenant)(address)).rejects.toEqual(refused);
    }
    expect(seen).toEqual({ connections: 1, paths: ['/'] });
  });

  test('a listed host is reached, but its redirect is not followed', async () => {
    const { seen, port, url } = await startServer();
    vi.stubEnv('TALLYBUS_ALLOWED_HOSTS', `127.0.0.1:${port}`);
    await expect(guardedFetch(tenant)(`${url}/moved`, { redirect: 'follow' })).rejects.toThrow(
      'redirect',
    );
    expect(seen.paths).toEqual(['/moved']);
  });
});
