import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

export interface TestTool {
  name: string;
  readOnly?: boolean;
  run?(input: Record<string, unknown>, signal: AbortSignal): string | Promise<string>;
}

/** The configuration of the protocol's reference server. Its HTTP mode would not keep to loopback. */
export const everythingServer = {
  command: process.execPath,
  args: [
    createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js'),
    'stdio',
  ],
};

/** An MCP server on loopback: Streamable HTTP at `/mcp`, and the older transport at `/sse`. */
export class TestMcpServer {
  readonly calls: { name: string; input: unknown }[] = [];
  readonly #http = createServer((request, response) => void this.#route(request, response));
  readonly #sessions = new Map<string, StreamableHTTPServerTransport | SSEServerTransport>();
  readonly #servers: Server[] = [];
  #tools: TestTool[];
  #port = 0;
  handshakes = 0;
  listings = 0;
  pageSize = 100;
  lastHeaders: IncomingHttpHeaders = {};

  constructor(tools: TestTool[]) {
    this.#tools = tools;
  }

  get url(): string {
    return `http://127.0.0.1:${this.#port}/mcp`;
  }

  /** After a stop, it comes back on the same port, and knows no earlier session. */
  async start(): Promise<this> {
    await once(this.#http.listen(this.#port, '127.0.0.1'), 'listening');
    this.#port = (this.#http.address() as AddressInfo).port;
    return this;
  }

  async stop(): Promise<void> {
    this.forgetSessions();
    const closed = new Promise((resolve) => this.#http.close(resolve));
    this.#http.closeAllConnections();
    await closed;
  }

  forgetSessions(): void {
    this.#sessions.clear();
  }

  async replaceTools(tools: TestTool[]): Promise<void> {
    this.#tools = tools;
    await Promise.allSettled(this.#servers.map((server) => server.sendToolListChanged()));
  }

  async #route(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    this.lastHeaders = request.headers;
    const { pathname, searchParams } = new URL(request.url ?? '', this.url);
    const id = request.headers['mcp-session-id'] ?? searchParams.get('sessionId');
    if (id) {
      const known = this.#sessions.get(String(id));
      if (known instanceof SSEServerTransport) return known.handlePostMessage(request, response);
      return known ? known.handleRequest(request, response) : response.writeHead(404).end();
    }
    if (pathname === '/sse' && request.method === 'GET') {
      const transport = new SSEServerTransport('/messages', response);
      this.#sessions.set(transport.sessionId, transport);
      return this.#newServer().connect(transport);
    }
    if (pathname !== '/mcp') return response.writeHead(404).end();
    const sessionId = crypto.randomUUID();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => sessionId });
    this.#sessions.set(sessionId, transport);
    await this.#newServer().connect(transport);
    return transport.handleRequest(request, response);
  }

  #newServer(): Server {
    const capabilities = { tools: { listChanged: true } };
    const server = new Server({ name: 'test', version: '1.0.0' }, { capabilities });
    server.oninitialized = () => this.handshakes++;
    server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
      this.listings++;
      const start = Number(params?.cursor ?? 0);
      const end = start + this.pageSize;
      return {
        tools: this.#tools.slice(start, end).map(({ name, readOnly = true }) => ({
          name,
          description: `The ${name} tool.`,
          inputSchema: { type: 'object' as const },
          annotations: { readOnlyHint: readOnly },
        })),
        nextCursor: end < this.#tools.length ? String(end) : undefined,
      };
    });
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
      const { name, arguments: input = {} } = params;
      this.calls.push({ name, input });
      const tool = this.#tools.find((candidate) => candidate.name === name);
      const text = (await tool?.run?.(input, signal)) ?? `${name} ran`;
      return { content: [{ type: 'text', text }] };
    });
    this.#servers.push(server);
    return server;
  }
}
