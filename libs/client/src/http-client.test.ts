import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { HttpClient } from './http-client.ts';

test.each(['localhost:6039', '127.0.0.1:6039', 'ws://127.0.0.1:6039'])(
  '%s is refused as an address, not reported as an outage',
  (url) => expect(() => new HttpClient({ url })).toThrow('http(s) address'),
);

test('a web page in place of the API is named, not parsed as JSON', async () => {
  const server = createServer((_, response) => {
    response.writeHead(200, { 'content-type': 'text/html' }).end('<!doctype html>');
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const client = new HttpClient({ url: `http://127.0.0.1:${port}/admin` });
  await expect(client.call('GET', '/agent/agent/list')).rejects.toThrow('is a web page');
});
