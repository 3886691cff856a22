import type { Writable } from 'node:stream';
import { hasCode, TallybusError } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import { clientFrameSchema, loginEnded, type ServerFrame } from '@tallybus/contracts/socket-frames';
import { validate } from '@tallybus/contracts/validate';
import { waitForImmediate } from '@tallybus/runtime/wait-for-immediate';
import type { WebSocket } from 'ws';
import { z } from 'zod';
import { authenticate, type Credential, createUnauthenticatedError } from '../../auth/caller.ts';
import { admitRun } from '../../features/runs/admit.ts';
import { approveCall } from '../../features/runs/approve.ts';
import { cancelRun } from '../../features/runs/cancel.ts';
import type { RunEventStream } from '../../features/runs/run-event-stream.ts';
import { subscribeToRun } from '../../features/runs/subscribe.ts';
import type { Gateway } from '../../gateway.ts';
import { reportFailure } from '../../http/errors.ts';

const maxEventStreams = 256;
const maxPendingFrames = 256;
const maxBufferedBytes = 1024 * 1024;

/** Extracts `requestId` and `runId` from any frame, even a malformed one. */
const correlationSchema = z
  .object({
    requestId: z.string().max(128).optional().catch(undefined),
    runId: z.string().max(64).optional().catch(undefined),
  })
  .catch({});
type CorrelationIds = z.infer<typeof correlationSchema>;

type Frame = z.output<typeof clientFrameSchema>;

/** The protocol of one WebSocket, which carries any number of runs. */
export class SocketSession {
  readonly #socket: WebSocket;
  readonly #tcpSocket: Writable;
  readonly #gateway: Gateway;
  readonly #eventStreams = new Map<string, RunEventStream>();
  #token: string | undefined;
  #credential: Credential | undefined;
  #identity: Identity | undefined;
  #pendingLogin: Promise<void> | undefined;
  #pendingFrameCount = 0;

  /** `tcpSocket` is the TCP connection under the socket. */
  constructor(socket: WebSocket, tcpSocket: Writable, gateway: Gateway) {
    this.#socket = socket;
    this.#tcpSocket = tcpSocket;
    this.#gateway = gateway;
    socket.on('message', (data) => void this.#receive(data.toString()));
    socket.on('close', () => {
      for (const runEvents of this.#eventStreams.values()) runEvents.close();
    });
  }

  get identity(): Identity | undefined {
    return this.#identity;
  }

  get credential(): Credential | undefined {
    return this.#credential;
  }

  /** Closes the socket if its login has ended. An outage of Redis or MySQL ends none. */
  async checkLogin(): Promise<void> {
    try {
      await authenticate(this.#gateway, this.#token ?? '');
    } catch (error) {
      if (hasCode(error, 'not_logged_in')) this.#socket.close(loginEnded, 'The login has ended.');
    }
  }

  async #receive(text: string): Promise<void> {
    let input: unknown;
    // Pausing the socket applies TCP backpressure to the client.
    if (++this.#pendingFrameCount === maxPendingFrames) this.#socket.pause();
    try {
      input = parseJson(text);
      await this.#handle(validate(clientFrameSchema, input));
    } catch (error) {
      this.#sendRefusal(correlationSchema.parse(input), error);
    }
    if (this.#pendingFrameCount-- === maxPendingFrames) this.#socket.resume();
  }

  async #handle(frame: Frame): Promise<void> {
    if (frame.type === 'ping') return this.#send({ type: 'pong' });
    if (frame.type === 'auth') {
      this.#pendingLogin = this.#logIn(frame.token);
      return this.#pendingLogin;
    }
    // A client need not wait for `ready`.
    await this.#pendingLogin;
    const identity = this.#identity;
    if (!identity) throw new TallybusError('not_logged_in', 'Send an auth frame first.');
    if (this.#credential?.kind === 'embed' && this.#credential.expiresAt <= Date.now()) {
      throw createUnauthenticatedError();
    }

    switch (frame.type) {
      case 'chat': {
        this.#checkStreamLimit();
        const runEvents = await admitRun(this.#gateway, identity, frame, this.#credential);
        const accepted = this.#send({
          type: 'accepted',
          requestId: frame.requestId,
          runId: runEvents.runId,
        });
        void this.#relay(runEvents);
        return accepted;
      }
      case 'subscribe':
        this.#checkStreamLimit();
        void this.#relay(await subscribeToRun(this.#gateway, identity, frame.runId, frame.after));
        return;
      case 'unsubscribe':
        return this.#eventStreams.get(frame.runId)?.close();
      case 'approve':
        return approveCall(this.#gateway, identity, frame.runId, frame);
      case 'cancel':
        return cancelRun(this.#gateway, identity, frame.runId);
    }
  }

  async #logIn(token: string): Promise<void> {
    const { identity, credential } = await authenticate(this.#gateway, token);
    if (this.#identity && this.#identity.userId !== identity.userId) {
      throw new TallybusError('not_logged_in', 'A socket serves one user. Open another.');
    }
    this.#token = token;
    this.#credential = credential;
    this.#identity = identity;
    await this.#send({ type: 'ready' });
  }

  #checkStreamLimit(): void {
    if (this.#eventStreams.size < maxEventStreams) return;
    throw new TallybusError(
      'rate_limited',
      `A socket follows at most ${maxEventStreams} runs at once.`,
    );
  }

  async #relay(runEvents: RunEventStream): Promise<void> {
    const { runId } = runEvents;
    this.#eventStreams.get(runId)?.close();
    this.#eventStreams.set(runId, runEvents);
    if (this.#socket.readyState !== this.#socket.OPEN) runEvents.close();
    try {
      for await (const event of runEvents) await this.#send(event);
    } catch (error) {
      this.#sendRefusal({ runId }, error);
    }
    if (this.#eventStreams.get(runId) === runEvents) this.#eventStreams.delete(runId);
  }

  #sendRefusal(correlationIds: CorrelationIds, error: unknown): void {
    const { code, message, retryAfterSeconds, issues } = reportFailure(error, this.#gateway.logger);
    void this.#send({
      type: 'refused',
      ...correlationIds,
      error: code,
      msg: message,
      retryAfterSeconds,
      issues,
    });
    if (code === 'not_logged_in') this.#socket.close(loginEnded, 'Not logged in.');
  }

  /** Applies backpressure, so that a slow client's backlog stays in the run log. */
  async #send(frame: ServerFrame): Promise<void> {
    const text = JSON.stringify(frame);
    if (!this.#tcpSocket.writableCorked) {
      this.#tcpSocket.cork();
      void waitForImmediate().then(() => this.#tcpSocket.uncork());
    }
    if (this.#socket.bufferedAmount < maxBufferedBytes) return this.#socket.send(text);
    await new Promise((sent) => this.#socket.send(text, sent));
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new TallybusError('invalid_request', 'A frame must be one JSON object.');
  }
}
