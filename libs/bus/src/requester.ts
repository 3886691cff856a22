import { setTimeout as sleep } from 'node:timers/promises';
import type { NatsConnection } from '@nats-io/transport-node';
import { compiled } from '@tallybus/contracts/compiled';
import { type Failure, TallybusError } from '@tallybus/contracts/errors';
import type { RequestSubject } from '@tallybus/contracts/subject';
import { waitForImmediate } from '@tallybus/runtime/wait-for-immediate';
import type { z } from 'zod';
import type { Answer, Inbox } from './inbox.ts';
import type { Payloads } from './payloads.ts';
import { abortSubject, beatMs, getService, replySchema, runHeader } from './request-protocol.ts';
import { tracedHeaders } from './trace-headers.ts';

export interface RequestOptions {
  /** Aborting reaches the server's handler. The request then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Named in the server's log lines. */
  run?: { runId: string; traceId: string };
  /** Addresses one server instead of any in the group. */
  instance?: string;
  /** Retry duration while the subject has no responder. */
  noResponderTimeoutMs?: number;
  /** Retry duration after a responder crash or a transient failure of its dependency. */
  retryTimeoutMs?: number;
  /** Overrides the subject's, for a request that is known to be harmless. */
  idempotent?: boolean;
}

const heartbeatTimeoutMs = 4 * beatMs;
const defaultNoResponderTimeoutMs = 15_000;

/** The client side of request/reply. */
export class Requester {
  readonly #connection: NatsConnection;
  readonly #payloads: Payloads;
  readonly #inbox: Inbox;

  constructor(connection: NatsConnection, payloads: Payloads, inbox: Inbox) {
    this.#connection = connection;
    this.#payloads = payloads;
    this.#inbox = inbox;
  }

  async request<Request extends z.ZodType, Reply extends z.ZodType>(
    subject: RequestSubject<Request, Reply>,
    request: z.input<Request>,
    options: RequestOptions = {},
  ): Promise<z.output<Reply>> {
    const {
      noResponderTimeoutMs = defaultNoResponderTimeoutMs,
      retryTimeoutMs,
      idempotent = subject.idempotent,
    } = options;
    // Counted from the first failure, which may come long after the request was sent.
    let failingSince: number | undefined;
    const canRetry = (timeoutMs = 0): boolean => {
      failingSince ??= Date.now();
      return idempotent && Date.now() - failingSince < timeoutMs;
    };
    let noResponderSince: number | undefined;
    for (let backoffMs = 20; ; backoffMs = Math.min(backoffMs * 2, 500)) {
      const answer = await this.#send(subject.name, request, options);
      if (answer === 'absent') {
        noResponderSince ??= Date.now();
        if (Date.now() - noResponderSince >= noResponderTimeoutMs)
          throw createUnavailableError(subject, 'is not running');
      } else if (answer === 'silent') {
        if (!canRetry(retryTimeoutMs ?? noResponderTimeoutMs))
          throw createUnavailableError(subject, 'stopped answering');
      } else {
        const { value, failure } = compiled(replySchema).parse(await this.#payloads.decode(answer));
        if (!failure) return compiled(subject.reply).parse(value);
        if (!isTransientFailure(failure) || !canRetry(retryTimeoutMs))
          throw TallybusError.from(failure);
      }
      await sleep(backoffMs);
    }
  }

  async #send(name: string, request: unknown, options: RequestOptions): Promise<Answer> {
    const { signal, run, instance } = options;
    const headers = tracedHeaders();
    if (run) headers.set(runHeader, `${run.runId} ${run.traceId}`);
    await waitForImmediate();
    const payload = await this.#payloads.encode(request, headers, 'passing');
    return this.#inbox.ask(instance ? `${name}.${instance}` : name, payload, {
      headers,
      silenceMs: heartbeatTimeoutMs,
      signal,
      onGiveUp: (reply) => this.#connection.publish(abortSubject(name), reply),
    });
  }
}

function createUnavailableError({ name }: { name: string }, state: string): TallybusError {
  const message = `The ${getService(name)} service ${state}. Try again shortly.`;
  return new TallybusError('service_unavailable', message, { retryAfterSeconds: 2 });
}

function isTransientFailure({ code, retryAfterSeconds }: Failure): boolean {
  const isOutage = code === 'service_unavailable' || code === 'source_unavailable';
  return isOutage && retryAfterSeconds !== undefined;
}
