import {
  AckPolicy,
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamManager,
  type MsgRequest,
  RetentionPolicy,
} from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import type { QueueSubject } from '@tallybus/contracts/subject';
import type { Logger } from '@tallybus/runtime/logger';
import { secondsSince } from '@tallybus/runtime/metrics';
import { combineServices, type Service } from '@tallybus/runtime/service';
import { waitForImmediate } from '@tallybus/runtime/wait-for-immediate';
import type { z } from 'zod';
import { ensureStream } from './ensure-stream.ts';
import type { Inbox } from './inbox.ts';
import type { Payloads } from './payloads.ts';
import { ackWaitMs, QueueWorker, type WorkOptions } from './queue-worker.ts';
import { StallMonitor } from './stall-monitor.ts';
import { storeMessage } from './store-message.ts';
import { tracedHeaders } from './trace-headers.ts';
import { type Broadcaster, WorkerHeartbeats } from './worker-heartbeats.ts';

const consumerName = 'workers';

interface QueueOptions<Job extends z.ZodType> {
  manager: JetStreamManager;
  inbox: Inbox;
  payloads: Payloads;
  logger: Logger;
  subject: QueueSubject<Job>;
  replicas: number;
  broadcaster: Broadcaster;
}

export interface QueueDepth {
  /** Jobs that no worker has taken yet. */
  waiting: number;
  working: number;
}

/** Durable jobs, delivered at least once. A job stays under its key until it is done. */
export class WorkQueue<Job extends z.ZodType> {
  readonly #options: QueueOptions<Job>;
  readonly #stream: string;
  readonly #prefix: string;
  readonly #monitors = new Set<StallMonitor>();

  constructor(options: QueueOptions<Job>) {
    this.#options = options;
    this.#stream = `TALLYBUS_${options.subject.name.toUpperCase()}`;
    this.#prefix = `tallybus.queue.${options.subject.name}.`;
  }

  async ensure(): Promise<void> {
    const { manager, replicas } = this.#options;
    await ensureStream(manager, {
      name: this.#stream,
      subjects: [`${this.#prefix}*`],
      retention: RetentionPolicy.Workqueue,
      num_replicas: replicas,
    });
    await manager.consumers.add(this.#stream, {
      durable_name: consumerName,
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(ackWaitMs),
      max_ack_pending: -1,
    });
  }

  /** Discards the consumer's delivery state. The jobs stay in the stream and are delivered again. */
  async recreateConsumer(): Promise<void> {
    await this.#options.manager.consumers.delete(this.#stream, consumerName).catch((error) => {
      const isMissing =
        error instanceof JetStreamApiError && error.code === JetStreamApiCodes.ConsumerNotFound;
      if (!isMissing) throw error;
    });
    await this.ensure();
  }

  /** Throws if a worker in this process has detected a stall that is not yet repaired. */
  assertNotStalled(): void {
    for (const monitor of this.#monitors) monitor.assertNotStalled();
  }

  /** Resolves once the job is stored. One worker never does two jobs with one `key` at once. */
  async publish(key: string, job: z.input<Job>): Promise<void> {
    await this.#publish(key, job);
  }

  /** The server decides, so of several callers only one adds the job, and is told true. */
  async publishIfAbsent(key: string, job: z.input<Job>): Promise<boolean> {
    return (await this.#publish(key, job, 0)) !== 'conflict';
  }

  /** The keys of the jobs that wait or are in hand. */
  async keys(): Promise<Set<string>> {
    const filter = { subjects_filter: `${this.#prefix}*` };
    const { state } = await this.#options.manager.streams.info(this.#stream, filter);
    return new Set(Object.keys(state.subjects ?? {}).map((it) => it.slice(this.#prefix.length)));
  }

  async hasJob(key: string): Promise<boolean> {
    const request = { last_by_subj: this.#prefix + key };
    return (await this.#options.manager.streams.getMessage(this.#stream, request)) !== null;
  }

  async depth(): Promise<QueueDepth> {
    const info = await this.#options.manager.consumers.info(this.#stream, consumerName);
    return { waiting: info.num_pending, working: info.num_ack_pending };
  }

  /** Seconds for which the oldest job that no worker has taken has waited; 0 if there is none. */
  async age(): Promise<number> {
    const { consumers, streams } = this.#options.manager;
    const { delivered } = await consumers.info(this.#stream, consumerName);
    const next = { seq: delivered.stream_seq + 1, next_by_subj: `${this.#prefix}*` } as MsgRequest;
    const oldest = await streams.getMessage(this.#stream, next);
    return oldest ? secondsSince(oldest.time.getTime()) : 0;
  }

  async work(options: WorkOptions<z.output<Job>>): Promise<Service> {
    const { manager, payloads, logger, subject, broadcaster } = this.#options;
    const consumer = await manager.jetstream().consumers.get(this.#stream, consumerName);
    const { name } = subject;
    const { onUndeliverable } = options;
    const heartbeats = new WorkerHeartbeats(broadcaster, name);
    const monitor = new StallMonitor({ name, queue: this, heartbeats, logger, onUndeliverable });
    const onDrained = (): void => monitor.recordDrained();
    const dependencies = { consumer, payloads, logger, subject, heartbeats, onDrained };
    const worker = new QueueWorker({ ...options, ...dependencies });
    this.#monitors.add(monitor);
    return {
      stop: async () => {
        this.#monitors.delete(monitor);
        await Promise.all([monitor.stop(), combineServices(worker, heartbeats).stop()]);
      },
    };
  }

  async #publish(key: string, job: z.input<Job>, after?: number): Promise<number | 'conflict'> {
    const { inbox, payloads } = this.#options;
    const headers = tracedHeaders();
    await waitForImmediate();
    const payload = await payloads.encode(job, headers, 'logged', key);
    return storeMessage(inbox, { subject: this.#prefix + key, payload, headers, after });
  }
}
