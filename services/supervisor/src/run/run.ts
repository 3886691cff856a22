import type { RequestOptions } from '@tallybus/bus/requester';
import type { Job } from '@tallybus/contracts/job';
import type { RequestSubject } from '@tallybus/contracts/subject';
import type { Logger } from '@tallybus/runtime/logger';
import type { z } from 'zod';
import type { Journal } from '../log/journal.ts';
import { RunResults } from '../results/run-results.ts';
import type { Supervisor } from '../supervisor.ts';

interface RunOptions {
  supervisor: Supervisor;
  job: Job;
  journal: Journal;
  /** Its reason is a `TallybusError` if the run must end, and anything else to let go of it. */
  signal: AbortSignal;
}

/** One run in the hands of this worker. Its state is rebuilt by replaying the journal. */
export class Run {
  readonly supervisor: Supervisor;
  readonly job: Job;
  readonly journal: Journal;
  readonly signal: AbortSignal;
  readonly results: RunResults = new RunResults(this);
  /** What tools returned. Data for a chart may be taken from here, as from the user's messages. */
  readonly toolOutputs: string[] = [];
  /** The report request that a follow-up would change. */
  reportRequest: unknown;
  /** The most passages that any prompt of this run held. */
  promptedPassageCount = 0;
  readonly #loaded = new Map<unknown, Promise<unknown>>();

  constructor({ supervisor, job, journal, signal }: RunOptions) {
    this.supervisor = supervisor;
    this.job = job;
    this.journal = journal;
    this.signal = signal;
  }

  get logger(): Logger {
    return this.supervisor.logger.child({ runId: this.job.runId, traceId: this.job.traceId });
  }

  /** Asks another service, as part of this run. A restart of it or behind it is waited out. */
  request<Request extends z.ZodType, Reply extends z.ZodType>(
    subject: RequestSubject<Request, Reply>,
    request: z.input<Request>,
    options: RequestOptions = {},
  ): Promise<z.output<Reply>> {
    const { bus, limits } = this.supervisor;
    const { retryTimeoutMs } = limits;
    const usual = {
      signal: this.signal,
      run: this.job,
      noResponderTimeoutMs: retryTimeoutMs,
      retryTimeoutMs,
    };
    return bus.request(subject, request, { ...usual, ...options });
  }

  /** Calls `loader` once for this run, however many ask. It is not logged: a takeover loads anew. */
  load<Value>(loader: (run: Run) => Promise<Value>): Promise<Value> {
    return this.#loaded.getOrInsertComputed(loader, () => loader(this)) as Promise<Value>;
  }
}
