import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type HttpReply, type RawReply, sendHttp, sendStream } from './scripted-model-reply.ts';

export interface RecordedRequest {
  path: string;
  headers: IncomingHttpHeaders;
  body: unknown;
  isClosed: boolean;
}

/** A scripted endpoint that answers any path. `encodeTurn` gives each protocol's chunks. */
export interface ProtocolServer {
  /** Ends in `/v1`. */
  url: string;
  /** The requests since the last `script`. */
  requests: RecordedRequest[];
  /** Replies are used in order. A request after the last one gets HTTP 400. */
  script(...replies: (RawReply | HttpReply)[]): void;
  stop(): void;
}

export async function startProtocolServer(): Promise<ProtocolServer> {
  let replies: (RawReply | HttpReply)[] = [];
  const requests: RecordedRequest[] = [];
  const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
    const json = await text(request).catch(() => '');
    const recorded = {
      path: request.url ?? '',
      headers: request.headers,
      body: json && JSON.parse(json),
      isClosed: false,
    };
    response.on('close', () => {
      recorded.isClosed = true;
    });
    const reply = replies[requests.push(recorded) - 1] ?? {
      status: 400,
      body: { error: 'The script has ended.' },
    };
    if ('status' in reply) sendHttp(response, reply);
    else sendStream(response, reply, json.length);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    script(...next) {
      replies = next;
      requests.length = 0;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
