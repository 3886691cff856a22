import { once } from 'node:events';
import { createServer, request as sendRequest } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

/** Forwards HTTP and WebSocket requests under `prefix` to `port`, and answers others with 404. */
export async function startReverseProxy({ port, prefix, removesPrefix }) {
  const getUpstreamPath = (url) => {
    if (url !== prefix && !url.startsWith(`${prefix}/`)) return undefined;
    return removesPrefix ? url.slice(prefix.length) : url;
  };
  const server = createServer((request, response) => {
    const { method, headers, url } = request;
    const path = getUpstreamPath(url);
    if (!path) return response.writeHead(404).end();
    const upstream = sendRequest({ host: '127.0.0.1', port, path, method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(upstream).on('error', () => response.destroy());
  });
  server.on('upgrade', ({ url, headers }, socket) => {
    const path = getUpstreamPath(url);
    if (!path) return socket.destroy();
    const headerLines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const upstream = connect(port, '127.0.0.1').on('error', () => socket.destroy());
    upstream.write(`GET ${path} HTTP/1.1\r\n${headerLines.join('')}\r\n`);
    socket.on('error', () => upstream.destroy());
    socket.pipe(upstream).pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}${prefix}`;
}
