import { Client, type Tool, type Transport } from '@modelcontextprotocol/client';
import type { TallybusError } from '@tallybus/contracts/errors';
import type { ToolOutput } from '@tallybus/contracts/mcp';
import type { Invocation, ToolFunction } from '../tool-source.ts';
import { describeFault } from './describe-fault.ts';
import { getFunctions, listingSchema } from './listing.ts';
import { resultText } from './result-text.ts';
import { isFault, ServerFault } from './server-fault.ts';

/** Long enough for `npx` to fetch a server the first time. */
const handshakeMs = 60_000;
const listingMs = 10_000;
const pingMs = 5000;
const maxPages = 200;

/** `auto` first probes for revision 2026-07-28. `legacy` starts with `initialize`. */
export type Negotiation = 'auto' | 'legacy';

/** One handshake with a server, and the requests made under it. */
export class Session {
  readonly #client: Client;
  readonly #redact: (text: string) => string;
  #isOpen = false;
  #isProbing = false;
  #endedBy: TallybusError | undefined;

  constructor(redact: (text: string) => string, negotiation: Negotiation, onChange: () => void) {
    this.#redact = redact;
    this.#client = new Client(
      { name: 'tallybus', version: '0.1.0' },
      {
        versionNegotiation: { mode: negotiation },
        // Otherwise the SDK sends a call again when its result is `input_required`.
        inputRequired: { autoFulfill: false },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: onChange } },
        logger: {},
      },
    );
    // For a server that sends the notification without declaring `listChanged`.
    this.#client.setNotificationHandler('notifications/tools/list_changed', onChange);
    this.#client.onerror = () => this.#probe();
    this.#client.onclose = () => {
      this.#isOpen = false;
      onChange();
    };
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Revision 2026-07-28 has neither sessions nor `ping`. */
  get #isStateless(): boolean {
    return this.#client.getProtocolEra() === 'modern';
  }

  async connect(transport: Transport, signal: AbortSignal): Promise<Session> {
    signal.throwIfAborted();
    // The SDK's own timeout does not cover the wait for an SSE server's first event.
    const { promise: late, reject } = Promise.withResolvers<never>();
    const giveUp = (): void =>
      reject(new ServerFault('silent', 'The server did not start in time.'));
    // Not `AbortSignal.timeout`: inside `AbortSignal.any` it is collected, and then never fires.
    const deadline = setTimeout(giveUp, handshakeMs);
    signal.addEventListener('abort', giveUp);
    try {
      await this.#ask(Promise.race([this.#client.connect(transport), late]));
      this.#isOpen = true;
      return this;
    } catch (error) {
      await this.close();
      // During the version probe, the client does not own the transport yet.
      await transport.close().catch(() => {});
      throw error;
    } finally {
      clearTimeout(deadline);
      signal.removeEventListener('abort', giveUp);
    }
  }

  // Plain requests, because the SDK's `listTools` compiles each output schema that a server sends,
  // and one that it cannot compile would cost the server all of its tools.
  async listFunctions(): Promise<ToolFunction[]> {
    if (!this.#client.getServerCapabilities()?.tools) return [];
    const found = new Map<string, ToolFunction>();
    const giveUpAt = Date.now() + listingMs;
    let cursor: string | undefined;
    for (let page = 0; page < maxPages; page++) {
      const request = { method: 'tools/list', params: { cursor } } as const;
      const timeout = Math.max(giveUpAt - Date.now(), 1);
      const listed = await this.#ask(this.#client.request(request, listingSchema, { timeout }));
      for (const tool of getFunctions(listed, this.#redact)) found.set(tool.name, tool);
      cursor = listed.nextCursor ?? undefined;
      if (!cursor) return [...found.values()];
    }
    throw new ServerFault('answered', `The server's list of tools goes on past ${maxPages} pages.`);
  }

  async call({ tool, request, timeoutMs, signal }: Invocation): Promise<ToolOutput> {
    signal.throwIfAborted();
    const params = { name: tool.name, arguments: request.arguments };
    // With a definition, the SDK sends the `x-mcp-header` parameters and never retries.
    const toolDefinition = { name: tool.name, inputSchema: tool.parameters } as Tool;
    const options = { signal, timeout: timeoutMs, toolDefinition };
    const result = await this.#ask(this.#client.callTool(params, options));
    return { status: result.isError ? 'failed' : 'ok', text: this.#redact(resultText(result)) };
  }

  /** Fails only if the session is gone. A busy server, or one without `ping`, is still there. */
  async ping(): Promise<void> {
    const options = { timeout: pingMs };
    const request = this.#isStateless ? this.#client.discover(options) : this.#client.ping(options);
    await this.#ask<unknown>(request).catch((error) => {
      if (!isFault(error, 'answered', 'silent')) throw error;
    });
  }

  isKnown(): Promise<boolean> {
    return this.ping().then(
      () => true,
      () => false,
    );
  }

  /** Ends the session for a reason that the SDK would not pass on to its requests. */
  abandon(reason: TallybusError): void {
    this.#endedBy = reason;
    if (this.#isOpen) void this.close();
  }

  async close(): Promise<void> {
    this.#isOpen = false;
    await this.#client.close().catch(() => {});
  }

  /** Closing fails every call in flight, so one broken connection is not reason enough. */
  async closeIfGone(): Promise<void> {
    if (!(await this.isKnown())) await this.close();
  }

  /** The SDK leaves a request waiting when its stream breaks. Closing a dead session ends it. */
  #probe(): void {
    if (!this.#isOpen || this.#isProbing) return;
    this.#isProbing = true;
    void this.closeIfGone().then(() => {
      this.#isProbing = false;
    });
  }

  #ask<Result>(request: Promise<Result>): Promise<Result> {
    return request.catch((error) => {
      const fault = this.#endedBy ?? describeFault(error, this.#redact);
      // With no session to expire, HTTP 400 or 404 does not prove that nothing ran.
      if (this.#isStateless && isFault(fault, 'rejected')) {
        throw new ServerFault('lost', fault.message, fault.httpStatus);
      }
      throw fault;
    });
  }
}
