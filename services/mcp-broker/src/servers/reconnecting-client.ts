import { TallybusError, toFailure } from '@tallybus/contracts/errors';
import type { ToolOutput } from '@tallybus/contracts/mcp';
import type { Logger } from '@tallybus/runtime/logger';
import type { Invocation, ToolFunction, ToolSource } from '../tool-source.ts';
import { isFault, ServerFault } from './server-fault.ts';
import type { ServerSettings } from './server-settings.ts';
import type { Session } from './session.ts';

const listingTtlMs = 60_000;
/** How long after a handshake began a run still waits for it. */
const handshakeTimeoutMs = { healthy: 10_000, failing: 1000 };
const circuitBreakerThreshold = 3;
const circuitBreakerResetMs = 30_000;

interface Attempt {
  session: Promise<Session>;
  deadline: number;
}

/** Keeps a session with one server, and makes a new one when it is lost. */
export class ReconnectingMcpClient implements ToolSource {
  readonly #settings: ServerSettings;
  readonly #logger: Logger;
  readonly #closed = new AbortController();
  readonly #calls = new Set<Promise<unknown>>();
  #session: Session | undefined;
  #attempt: Attempt | undefined;
  #listing: { functions: Promise<ToolFunction[]>; at: number } | undefined;
  #failures: { count: number; last?: unknown; at: number } = { count: 0, at: 0 };

  constructor(settings: ServerSettings, logger: Logger) {
    this.#settings = settings;
    this.#logger = logger;
  }

  functions(): Promise<ToolFunction[]> {
    if (this.#listing && Date.now() - this.#listing.at < listingTtlMs) {
      return this.#listing.functions;
    }
    const functions = this.#retryOnConnectionLoss((session) => session.listFunctions());
    this.#listing = { functions, at: Date.now() };
    functions.catch(() => {
      // The failure of a server that is up is kept, or every run would wait for it anew.
      if (!this.#session?.isOpen) this.#listing = undefined;
    });
    return functions;
  }

  /** Unlike a run, a test waits for the whole handshake. */
  async test({ showStderr }: { showStderr: boolean }): Promise<ToolFunction[]> {
    try {
      await this.#connect().session;
    } catch (error) {
      if (!(showStderr && error instanceof ServerFault && error.stderr)) throw error;
      throw new ServerFault(error.kind, `${error.message} It wrote: ${error.stderr}`);
    }
    return this.functions();
  }

  async call(invocation: Invocation): Promise<ToolOutput> {
    const pendingCall = invocation.tool.readOnly
      ? this.#retryOnConnectionLoss((session) => session.call(invocation))
      : this.#callOnce(invocation);
    this.#calls.add(pendingCall);
    try {
      return await pendingCall;
    } catch (error) {
      if (!(error instanceof TallybusError) || invocation.signal.aborted) throw error;
      return { status: 'failed', text: error.message };
    } finally {
      this.#calls.delete(pendingCall);
    }
  }

  /** Lets calls in flight finish first. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#calls);
    this.#closed.abort();
    await this.#attempt?.session.catch(() => {});
    await this.#session?.close();
  }

  async #callOnce(invocation: Invocation, canReconnect = true): Promise<ToolOutput> {
    // A ping finds a dead connection while it is still certain that nothing has run.
    const session = await this.#retryOnConnectionLoss((candidate) =>
      candidate.ping().then(() => candidate),
    );
    try {
      return await session.call(invocation);
    } catch (error) {
      // A server that still knows the session gave that status for the call, and may have acted.
      if (isFault(error, 'rejected') && (await session.isKnown())) {
        return { status: 'unknown', text: error.message };
      }
      if (isFault(error, 'rejected', 'lost')) await session.closeIfGone();
      if (isFault(error, 'rejected') && canReconnect) return this.#callOnce(invocation, false);
      if (isFault(error, 'lost', 'silent')) return { status: 'unknown', text: error.message };
      throw error;
    }
  }

  async #retryOnConnectionLoss<Result>(
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    const session = await this.#getOpenSession();
    try {
      return await work(session);
    } catch (error) {
      if (!isFault(error, 'rejected', 'lost', 'expired')) throw error;
      await session.closeIfGone();
      return work(await this.#getOpenSession());
    }
  }

  #getOpenSession(): Promise<Session> {
    if (this.#session?.isOpen) return Promise.resolve(this.#session);
    const { count, last, at } = this.#failures;
    if (count >= circuitBreakerThreshold && Date.now() - at < circuitBreakerResetMs)
      return Promise.reject(last);

    const { session, deadline } = this.#connect();
    return new Promise((resolve, reject) => {
      const rejectOnTimeout = (): void =>
        reject(new ServerFault('silent', 'The server is not ready yet.'));
      const timer = setTimeout(rejectOnTimeout, Math.max(deadline - Date.now(), 0));
      session.finally(() => clearTimeout(timer)).then(resolve, reject);
    });
  }

  #connect(): Attempt {
    this.#attempt ??= {
      session: this.#performHandshake(),
      deadline: Date.now() + handshakeTimeoutMs[this.#failures.count > 0 ? 'failing' : 'healthy'],
    };
    return this.#attempt;
  }

  async #performHandshake(): Promise<Session> {
    try {
      const { openSession } = await import('./open-session.ts');
      this.#session = await openSession(this.#settings, this.#closed.signal, () => {
        this.#listing = undefined;
      });
      this.#failures = { count: 0, at: 0 };
      return this.#session;
    } catch (error) {
      this.#failures = { count: this.#failures.count + 1, last: error, at: Date.now() };
      this.#logger.warn({ reason: toFailure(error).message }, 'MCP server is unavailable');
      throw error;
    } finally {
      this.#attempt = undefined;
    }
  }
}
