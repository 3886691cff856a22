import { once } from 'node:events';
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { FastifyReply } from 'fastify';

const heartbeatMs = 15_000;

/** A response of server-sent events that proxies neither buffer nor time out. */
export class EventStream {
  readonly #response: ServerResponse;
  readonly #closed = new AbortController();

  constructor(reply: FastifyReply) {
    const response = reply.hijack().raw;
    this.#response = response;
    response.writeHead(200, {
      ...(reply.getHeaders() as OutgoingHttpHeaders),
      'content-type': 'text/event-stream; charset=utf-8',
      'cache-control': 'no-cache, no-transform',
      'x-accel-buffering': 'no',
    });
    const heartbeat = setInterval(() => response.write(':heartbeat\n\n'), heartbeatMs);
    this.#closed.signal.addEventListener('abort', () => clearInterval(heartbeat));
    if (response.destroyed) this.#closed.abort();
    else response.once('close', () => this.#closed.abort());
  }

  /** Applies backpressure: waits for `drain` when the write buffer is full. */
  async write(text: string): Promise<void> {
    const { signal } = this.#closed;
    if (text === '' || signal.aborted || this.#response.write(text)) return;
    await once(this.#response, 'drain', { signal }).catch(() => {});
  }

  end(text = ''): void {
    this.#closed.abort();
    this.#response.end(text);
  }
}
