import { headers, type Msg, type NatsConnection } from '@nats-io/transport-node';
import { context, SpanKind } from '@opentelemetry/api';
import { compiled } from '@tallybus/contracts/compiled';
import { type Failure, TallybusError, toFailure } from '@tallybus/contracts/errors';
import type { RequestSubject } from '@tallybus/contracts/subject';
import { validate } from '@tallybus/contracts/validate';
import type { Logger } from '@tallybus/runtime/logger';
import { metrics, secondsSince } from '@tallybus/runtime/metrics';
import type { Service } from '@tallybus/runtime/service';
import { inSpan } from '@tallybus/runtime/spans';
import { waitForImmediate } from '@tallybus/runtime/wait-for-immediate';
import type { z } from 'zod';
import type { Payloads } from './payloads.ts';
import { abortSubject, beatHeader, beatMs, getService, runHeader } from './request-protocol.ts';
import { getTraceContext } from './trace-headers.ts';

export interface Call {
  /** Aborts when the caller gives up. */
  readonly signal: AbortSignal;
  /** Carries the caller's run and trace ids. */
  readonly logger: Logger;
}

export type Handler<Request extends z.ZodType, Reply extends z.ZodType> = (
  request: z.output<Request>,
  call: Call,
) => Promise<z.input<Reply>> | z.input<Reply>;

interface ResponderOptions<Request extends z.ZodType, Reply extends z.ZodType> {
  connection: NatsConnection;
  payloads: Payloads;
  logger: Logger;
  subject: RequestSubject<Request, Reply>;
  handler: Handler<Request, Reply>;
  instance?: string;
}

/** The serving end of one subject. The replicas of a service share its requests. */
export function startResponder<Request extends z.ZodType, Reply extends z.ZodType>(
  options: ResponderOptions<Request, Reply>,
): Service {
  const { connection, payloads, logger, subject, handler, instance } = options;
  const working = new Map<string, { controller: AbortController; done: Promise<void> }>();

  async function handle(message: Msg, call: Call): Promise<{ value?: unknown; failure?: Failure }> {
    try {
      const request = validate(compiled(subject.request), await payloads.decode(message));
      const span = { kind: SpanKind.SERVER, attributes: { 'messaging.system': 'nats' } };
      return { value: await inSpan(subject.name, span, async () => handler(request, call)) };
    } catch (err) {
      const failure = toFailure(err);
      if (failure.code === 'internal' && !call.signal.aborted) {
        call.logger.error({ err, subject: subject.name }, 'request failed');
      }
      return { failure };
    }
  }

  async function answer(message: Msg, controller: AbortController): Promise<void> {
    const startedAt = Date.now();
    const reply = await handle(message, new MessageCall(message, controller, logger));
    metrics?.requestDuration.record(secondsSince(startedAt), {
      subject: subject.name,
      ...(reply.failure && { 'error.type': reply.failure.code }),
    });
    const replyHeaders = headers();
    await waitForImmediate();
    const payload = await payloads.encode(reply, replyHeaders, 'passing');
    message.respond(payload, { headers: replyHeaders });
  }

  const requests = connection.subscribe(instance ? `${subject.name}.${instance}` : subject.name, {
    queue: getService(subject.name),
    callback: (error, message) => {
      const inbox = error ? undefined : message.reply;
      if (!inbox) return;
      const controller = new AbortController();
      const done = context
        .with(getTraceContext(message.headers), () => answer(message, controller))
        .catch((err) => logger.error({ err, subject: subject.name }, 'reply was not sent'))
        .finally(() => working.delete(inbox));
      working.set(inbox, { controller, done });
    },
  });

  const aborts = connection.subscribe(abortSubject(subject.name), {
    callback: (error, message) => {
      if (error) return;
      const reason = new TallybusError('cancelled', 'The request was cancelled.');
      working.get(message.string())?.controller.abort(reason);
    },
  });

  const beat = headers();
  beat.set(beatHeader, '1');
  const beats = setInterval(() => {
    if (connection.isClosed()) return;
    for (const inbox of working.keys()) connection.publish(inbox, '', { headers: beat });
  }, beatMs).unref();

  return {
    async stop() {
      requests.unsubscribe();
      await Promise.all([...working.values()].map(({ done }) => done));
      clearInterval(beats);
      aborts.unsubscribe();
    },
  };
}

/** Makes the signal and the logger only for a handler that uses them. */
class MessageCall implements Call {
  readonly #message: Msg;
  readonly #controller: AbortController;
  readonly #logger: Logger;

  constructor(message: Msg, controller: AbortController, logger: Logger) {
    this.#message = message;
    this.#controller = controller;
    this.#logger = logger;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get logger(): Logger {
    const [runId, traceId] = this.#message.headers?.get(runHeader).split(' ') ?? [];
    return runId ? this.#logger.child({ runId, traceId }) : this.#logger;
  }
}
