import { type JetStreamManager, jetstreamManager } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import type { BroadcastSubject, QueueSubject, RequestSubject } from '@tallybus/contracts/subject';
import type { Logger } from '@tallybus/runtime/logger';
import type { Service } from '@tallybus/runtime/service';
import type { Environment } from '@tallybus/runtime/settings';
import type { z } from 'zod';
import { connectToNats, getInboxPrefix } from './connect.ts';
import { ConnectionWatch } from './connection-watch.ts';
import { Inbox } from './inbox.ts';
import { Payloads } from './payloads.ts';
import { observeQueues } from './queue-metrics.ts';
import { requireSoundReplication } from './replication.ts';
import { Requester, type RequestOptions } from './requester.ts';
import { type Handler, startResponder } from './responder.ts';
import { RunLogs } from './run-logs.ts';
import { readStreamSettings, type StreamSettings } from './stream-settings.ts';
import { WorkQueue } from './work-queue.ts';

interface BusOptions {
  env: Environment;
  logger: Logger;
  /** Shown in the NATS server's list of connections. */
  name: string;
}

export async function connectBus({ env, logger, name }: BusOptions): Promise<Bus> {
  const settings = readStreamSettings(env);
  const connection = await connectToNats(env, name);
  await requireSoundReplication(connection, settings);
  const manager = await jetstreamManager(connection, { checkAPI: false });
  return new Bus(connection, manager, settings, { logger, name });
}

/** All that services know of NATS. */
export class Bus {
  readonly #connection: NatsConnection;
  readonly #manager: JetStreamManager;
  readonly #settings: StreamSettings;
  readonly #logger: Logger;
  readonly #payloads: Payloads;
  readonly #inbox: Inbox;
  readonly #requester: Requester;
  readonly #watch: ConnectionWatch;
  readonly #queues = new Map<string, WorkQueue<z.ZodType>>();

  constructor(
    connection: NatsConnection,
    manager: JetStreamManager,
    settings: StreamSettings,
    { logger, name }: Omit<BusOptions, 'env'>,
  ) {
    this.#connection = connection;
    this.#manager = manager;
    this.#settings = settings;
    this.#logger = logger;
    this.#payloads = new Payloads(connection, settings);
    this.#inbox = new Inbox(connection, getInboxPrefix(name));
    this.#requester = new Requester(connection, this.#payloads, this.#inbox);
    this.#watch = new ConnectionWatch(connection, logger);
    observeQueues(this.#queues);
  }

  get connected(): boolean {
    return this.#watch.connected;
  }

  /** A failure in the handler is thrown here as a `TallybusError` with the same code. */
  request<Request extends z.ZodType, Reply extends z.ZodType>(
    subject: RequestSubject<Request, Reply>,
    request: z.input<Request>,
    options?: RequestOptions,
  ): Promise<z.output<Reply>> {
    return this.#requester.request(subject, request, options);
  }

  /** With `instance`, serves only the requests addressed to it. */
  serve<Request extends z.ZodType, Reply extends z.ZodType>(
    subject: RequestSubject<Request, Reply>,
    handler: Handler<Request, Reply>,
    { instance }: { instance?: string } = {},
  ): Service {
    return startResponder({ ...this.#shared(), subject, handler, instance });
  }

  notify<Notice extends z.ZodType>(
    subject: BroadcastSubject<Notice>,
    notice: z.input<Notice>,
  ): void {
    this.#connection.publish(subject.name, JSON.stringify(notice));
  }

  listen<Notice extends z.ZodType>(
    subject: BroadcastSubject<Notice>,
    hear: (notice: z.output<Notice>) => void,
  ): Service {
    const subscription = this.#connection.subscribe(subject.name, {
      callback: (error, message) => {
        try {
          if (!error) hear(subject.notice.parse(message.json()));
        } catch (err) {
          this.#logger.error({ err, subject: subject.name }, 'notice was not handled');
        }
      },
    });
    return { stop: async () => subscription.unsubscribe() };
  }

  openQueue<Job extends z.ZodType>(subject: QueueSubject<Job>): Promise<WorkQueue<Job>> {
    const { replicas } = this.#settings;
    const known = this.#queues.get(subject.name) as WorkQueue<Job> | undefined;
    const queue =
      known ?? new WorkQueue({ ...this.#shared(), subject, replicas, broadcaster: this });
    this.#queues.set(subject.name, queue);
    return this.#watch.open(queue);
  }

  /** For readiness: rejects while a queue that this process works on is stalled. */
  async checkQueues(): Promise<void> {
    for (const queue of this.#queues.values()) queue.assertNotStalled();
  }

  openRunLogs(): Promise<RunLogs> {
    return this.#watch.open(new RunLogs({ ...this.#shared(), settings: this.#settings }));
  }

  /** A round trip to the server, after which it has everything that was sent. */
  async flush(): Promise<void> {
    return this.#connection.flush();
  }

  async close(): Promise<void> {
    // Acknowledgements are not awaited when sent. With the server away they are lost either way.
    if (this.connected) await this.flush().catch(() => {});
    await this.#connection.close();
  }

  #shared(): {
    connection: NatsConnection;
    manager: JetStreamManager;
    inbox: Inbox;
    payloads: Payloads;
    logger: Logger;
  } {
    return {
      connection: this.#connection,
      manager: this.#manager,
      inbox: this.#inbox,
      payloads: this.#payloads,
      logger: this.#logger,
    };
  }
}
