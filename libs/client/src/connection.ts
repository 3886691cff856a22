import type { ClientFrame, ServerFrame } from '@tallybus/contracts/socket-frames';
import { ClientError, ConnectionError } from './client-error.ts';

/** The part of a WebSocket that browsers and the `ws` package share. */
export interface Socket {
  send(text: string): void;
  close(): void;
  /** Only in `ws`, whose `close` waits 30 seconds for a peer that may be dead. */
  terminate?(): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'close', listener: (event: { code: number }) => void): void;
  addEventListener(type: 'open' | 'error', listener: () => void): void;
}

export interface ConnectionOptions {
  /** How long to keep trying after the socket has dropped. The default is 30 seconds. */
  reconnectMs?: number;
  /** A socket is pinged this often, and replaced if it stays silent. The default is 10 seconds. */
  pingMs?: number;
  /** Told when a socket drops in mid-run, and when that is over. */
  onReconnecting?(reconnecting: boolean): void;
}

/** What a connection serves. */
export interface Traffic {
  /** Whether anything waits for a reply. An idle connection is not reopened. */
  isBusy(): boolean;
  /** The frames that bring a new socket up to date. */
  unfinished(): ClientFrame[];
  receive(frame: ServerFrame): void;
  fail(error: ClientError): void;
}

// Not imported: a value from the contracts would bring zod into the browser.
const loginEnded = 4401;
const frameTooLarge = 1009;
const maxPauseMs = 4000;

/** A logged-in socket, which is replaced when it drops or goes silent. */
export class Connection {
  readonly #dial: () => Socket;
  readonly #token: string;
  readonly #traffic: Traffic;
  readonly #options: ConnectionOptions;
  #socket: Socket | undefined;
  #isOpen = false;
  #hasOpened = false;
  #outage: { since: number; attempts: number } | undefined;
  #pings: ReturnType<typeof setInterval> | undefined;
  #retry: ReturnType<typeof setTimeout> | undefined;
  closed = false;

  constructor(dial: () => Socket, token: string, traffic: Traffic, options: ConnectionOptions) {
    this.#dial = dial;
    this.#token = token;
    this.#traffic = traffic;
    this.#options = options;
    this.#open();
  }

  /** Drops the frame if no socket is open: the next socket gets whatever is unfinished. */
  send(frame: ClientFrame): void {
    if (this.#isOpen) this.#socket?.send(JSON.stringify(frame));
  }

  close(error: ClientError = new ConnectionError('The connection to Tallybus closed.')): void {
    this.closed = true;
    this.#discardSocket();
    this.#endOutage();
    this.#traffic.fail(error);
  }

  #open(): void {
    const socket = this.#dial();
    this.#socket = socket;
    let silentPings = 0;
    this.#pings = setInterval(() => {
      if (++silentPings > 2) this.#dropped();
      else this.send({ type: 'ping' });
    }, this.#options.pingMs ?? 10_000);

    socket.addEventListener('open', () => {
      if (socket !== this.#socket) return;
      this.#isOpen = this.#hasOpened = true;
      this.send({ type: 'auth', token: this.#token });
      for (const frame of this.#traffic.unfinished()) this.send(frame);
    });
    socket.addEventListener('message', ({ data }) => {
      if (socket !== this.#socket) return;
      silentPings = 0;
      this.#receive(JSON.parse(String(data)));
    });
    // A `close` follows. Without a listener, the `ws` package would throw.
    socket.addEventListener('error', () => {});
    socket.addEventListener('close', ({ code }) => {
      if (socket !== this.#socket) return;
      if (code === loginEnded) {
        this.close(new ClientError('not_logged_in', 'The login has ended. Log in again.'));
      } else if (code === frameTooLarge) {
        // A new socket would only be sent the same frame.
        this.close(new ClientError('too_large', 'The question is too large. Shorten it.'));
      } else this.#dropped();
    });
  }

  #receive(frame: ServerFrame): void {
    if (frame.type === 'ready') this.#endOutage();
    // A gateway that cannot check a login yet is part of the same outage.
    const isUnwell =
      frame.type === 'refused' && ['service_unavailable', 'internal'].includes(frame.error);
    if (isUnwell && this.#outage) this.#dropped();
    else this.#traffic.receive(frame);
  }

  #dropped(): void {
    const { reconnectMs = 30_000, onReconnecting } = this.#options;
    const outage = this.#outage ?? { since: Date.now(), attempts: 0 };
    if (!this.#hasOpened) {
      const advice = 'Check that it is running, and that any proxy passes WebSockets on /ws.';
      this.close(new ConnectionError(`Cannot open a WebSocket to Tallybus. ${advice}`));
    } else if (!this.#traffic.isBusy() || Date.now() - outage.since >= reconnectMs) {
      this.close();
    } else {
      this.#discardSocket();
      if (!this.#outage) onReconnecting?.(true);
      this.#outage = outage;
      // Random, so that the clients of a gateway that stopped do not all return at once.
      const pauseMs = Math.min(maxPauseMs, 100 * 2 ** outage.attempts++);
      this.#retry = setTimeout(() => this.#open(), pauseMs * (0.5 + Math.random() / 2));
    }
  }

  #endOutage(): void {
    if (this.#outage) this.#options.onReconnecting?.(false);
    this.#outage = undefined;
  }

  #discardSocket(): void {
    clearInterval(this.#pings);
    clearTimeout(this.#retry);
    const socket = this.#socket;
    this.#socket = undefined;
    this.#isOpen = false;
    if (socket?.terminate) socket.terminate();
    else socket?.close();
  }
}
