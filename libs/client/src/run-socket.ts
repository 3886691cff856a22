import type { ClientFrame, RefusedFrame, ServerFrame } from '@tallybus/contracts/socket-frames';
import { ClientError } from './client-error.ts';
import { Connection, type ConnectionOptions, type Socket } from './connection.ts';
import { RunStream } from './run-stream.ts';

export type ChatFrame = Extract<ClientFrame, { type: 'chat' }>;

interface Question {
  frame: ChatFrame;
  accept(stream: RunStream): void;
  refuse(error: ClientError): void;
}

/** The runs that one connection carries. Each goes on from its last event on a new socket. */
export class RunSocket {
  readonly #connection: Connection;
  readonly #questions = new Map<string, Question>();
  readonly #streams = new Map<string, RunStream>();
  readonly #cancelled = new Set<string>();

  constructor(dial: () => Socket, token: string, options: ConnectionOptions) {
    const traffic = {
      isBusy: () => this.#questions.size + this.#streams.size > 0,
      unfinished: () => this.#unfinished(),
      receive: (frame: ServerFrame) => this.#receive(frame),
      fail: (error: ClientError) => this.#failAll(error),
    };
    this.#connection = new Connection(dial, token, traffic, options);
  }

  get closed(): boolean {
    return this.#connection.closed;
  }

  ask(frame: ChatFrame): Promise<RunStream> {
    return new Promise((accept, refuse) => {
      const repeated = 'This client has sent the same requestId again.';
      this.#questions.get(frame.requestId)?.refuse(new ClientError('conflict', repeated));
      this.#questions.set(frame.requestId, { frame, accept, refuse });
      this.#connection.send(frame);
    });
  }

  subscribe(runId: string, after: number): RunStream {
    this.#connection.send({ type: 'subscribe', runId, after });
    return this.#openStream(runId, after);
  }

  cancel(runId: string): void {
    this.#cancelled.add(runId);
    this.#connection.send({ type: 'cancel', runId });
  }

  close(): void {
    this.#connection.close();
  }

  /** All are safe to repeat: a question's `requestId` gives the same run again. */
  #unfinished(): ClientFrame[] {
    const questions = [...this.#questions.values()];
    const streams = [...this.#streams.values()];
    return [
      ...questions.map(({ frame }) => frame),
      ...streams.map(({ runId, lastSeq: after }) => ({ type: 'subscribe' as const, runId, after })),
      ...[...this.#cancelled].map((runId) => ({ type: 'cancel' as const, runId })),
    ];
  }

  #openStream(runId: string, after: number): RunStream {
    const stream = new RunStream(runId, after, () => {
      if (this.#streams.get(runId) !== stream) return;
      this.#streams.delete(runId);
      this.#connection.send({ type: 'unsubscribe', runId });
    });
    // The gateway keeps one subscription a run, so the earlier stream would wait for ever.
    const replaced = 'This client has subscribed to the run again.';
    this.#streams.get(runId)?.fail(new ClientError('conflict', replaced));
    this.#streams.set(runId, stream);
    return stream;
  }

  #receive(frame: ServerFrame): void {
    if (frame.type === 'ready' || frame.type === 'pong') return;
    if (frame.type === 'refused') {
      this.#refused(frame);
    } else if (frame.type === 'accepted') {
      this.#questions.get(frame.requestId)?.accept(this.#openStream(frame.runId, 0));
      this.#questions.delete(frame.requestId);
    } else {
      this.#streams.get(frame.runId)?.receive(frame);
      if (frame.type === 'run.finished') this.#forget(frame.runId);
    }
  }

  #refused({ requestId, runId, error: code, msg, retryAfterSeconds, issues }: RefusedFrame): void {
    const error = new ClientError(code, msg, retryAfterSeconds, issues);
    if (requestId) {
      this.#questions.get(requestId)?.refuse(error);
      this.#questions.delete(requestId);
    } else if (runId) {
      this.#streams.get(runId)?.fail(error);
      this.#forget(runId);
    } else {
      this.#connection.close(error);
    }
  }

  #forget(runId: string): void {
    this.#streams.delete(runId);
    this.#cancelled.delete(runId);
  }

  #failAll(error: ClientError): void {
    for (const { refuse } of this.#questions.values()) refuse(error);
    for (const stream of this.#streams.values()) stream.fail(error);
  }
}
