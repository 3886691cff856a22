import { setTimeout as sleep } from 'node:timers/promises';
import type { Consumer, ConsumerMessages, JsMsg } from '@nats-io/jetstream';
import { context } from '@opentelemetry/api';
import { compiled } from '@tallybus/contracts/compiled';
import type { QueueSubject } from '@tallybus/contracts/subject';
import type { Logger } from '@tallybus/runtime/logger';
import type { Service } from '@tallybus/runtime/service';
import type { z } from 'zod';
import type { Payloads } from './payloads.ts';
import { getTraceContext } from './trace-headers.ts';
import { type HeldJob, heartbeatIntervalMs, type WorkerHeartbeats } from './worker-heartbeats.ts';

/** A job whose worker has been silent this long goes to another worker. */
export const ackWaitMs = 3000;

const retryMs = 1000;
/** A pull that the server has forgotten, as after its restart, is replaced this soon. */
const pullMs = 2000;
const maxPullSize = 64;

export interface Delivery {
  /** The same for every delivery of one published job. */
  jobId: number;
  /** Counts from 1. */
  attempt: number;
}

export interface WorkOptions<Job> {
  /** The most jobs that this worker holds at once. */
  concurrency: number;
  /**
   * Returning removes the job from the queue, and throwing has it delivered again. Return `taken`
   * when another worker now holds this very job, since either signal would disturb it.
   */
  handle(job: Job, delivery: Delivery): Promise<unknown>;
  /** Given the keys of jobs that recreating the consumer did not recover, to publish them again. */
  onUndeliverable?(keys: string[]): Promise<void>;
}

interface WorkerOptions<Job extends z.ZodType> extends WorkOptions<z.output<Job>> {
  consumer: Consumer;
  payloads: Payloads;
  logger: Logger;
  subject: QueueSubject<Job>;
  heartbeats: WorkerHeartbeats;
  /** Called when this worker has capacity and the consumer has no further job for it. */
  onDrained(): void;
}

/** Pulls only as many jobs as it has room for, and tells the server that each is still in hand. */
export class QueueWorker<Job extends z.ZodType> implements Service {
  readonly #options: WorkerOptions<Job>;
  readonly #held = new Map<number, { message: JsMsg; done: Promise<void> }>();
  readonly #lastWithKey = new Map<string, Promise<void>>();
  readonly #progress: NodeJS.Timeout;
  readonly #pulling: Promise<void>;
  #failedJobs: HeldJob[] = [];
  #pull: ConsumerMessages | undefined;
  #onRoom: (() => void) | undefined;
  #stopping = false;

  constructor(options: WorkerOptions<Job>) {
    this.#options = options;
    this.#progress = setInterval(() => this.#reportProgress(), heartbeatIntervalMs);
    this.#pulling = this.#keepPulling();
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    this.#pull?.stop();
    await this.#pulling;
    await Promise.all([...this.#held.values()].map(({ done }) => done));
    clearInterval(this.#progress);
  }

  #reportProgress(): void {
    const messages = [...this.#held.values()].map(({ message }) => message);
    for (const message of messages) message.working();
    // A job that fails between two heartbeats was delivered too.
    this.#options.heartbeats.reportJobs([...messages.map(toHeldJob), ...this.#failedJobs]);
    this.#failedJobs = [];
  }

  async #keepPulling(): Promise<void> {
    const { concurrency, logger, subject } = this.#options;
    while (!this.#stopping) {
      const room = Math.min(concurrency - this.#held.size, maxPullSize);
      try {
        await (room > 0 ? this.#pullJobs(room) : this.#room());
      } catch (err) {
        logger.warn({ err, queue: subject.name }, 'could not pull jobs');
        // Pulls also fail when the consumer is missing, which only a repair ends.
        this.#options.onDrained();
        await sleep(retryMs);
      }
    }
  }

  async #pullJobs(count: number): Promise<void> {
    this.#pull = await this.#options.consumer.fetch({ max_messages: count, expires: pullMs });
    if (this.#stopping) this.#pull.stop();
    let receivedCount = 0;
    for await (const message of this.#pull) {
      receivedCount += 1;
      if (message.info.pending === 0) this.#options.onDrained();
      this.#receive(message);
    }
    if (receivedCount < count) this.#options.onDrained();
  }

  #room(): Promise<void> {
    return new Promise((resolve) => {
      this.#onRoom = resolve;
    });
  }

  #receive(message: JsMsg): void {
    // Delivered again because this process stalled: the work is already under way.
    if (this.#held.has(message.seq)) return;
    // A recreated consumer delivers every job again, including those that other workers hold.
    if (message.info.deliveryCount === 1 && this.#options.heartbeats.isHeld(message.seq)) return;
    if (this.#stopping) {
      message.nak();
      return;
    }
    const key = message.subject;
    const earlier = this.#lastWithKey.get(key);
    const done = context
      .with(getTraceContext(message.headers), () => this.#perform(message, earlier))
      .finally(() => {
        this.#held.delete(message.seq);
        if (this.#lastWithKey.get(key) === done) this.#lastWithKey.delete(key);
        this.#onRoom?.();
      });
    this.#held.set(message.seq, { message, done });
    this.#lastWithKey.set(key, done);
  }

  async #perform(message: JsMsg, earlier: Promise<void> | undefined): Promise<void> {
    const { payloads, logger, subject, handle } = this.#options;
    await earlier;
    try {
      const job = compiled(subject.job).safeParse(await payloads.decode(message));
      const delivery = { jobId: message.seq, attempt: message.info.deliveryCount };
      if (!job.success) logger.error({ queue: subject.name }, 'dropped a job that is not valid');
      else if ((await handle(job.data, delivery)) === 'taken') return;
      message.ack();
    } catch (err) {
      if (!this.#stopping) logger.warn({ err, queue: subject.name }, 'job will be delivered again');
      message.nak(this.#stopping ? undefined : retryMs);
      this.#failedJobs.push(toHeldJob(message));
    }
  }
}

function toHeldJob({ subject, seq }: JsMsg): HeldJob {
  return { key: subject.slice(subject.lastIndexOf('.') + 1), jobId: seq };
}
