import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { RunLogs } from '@tallybus/bus/run-logs';
import type { LogEntry } from '@tallybus/contracts/log-entry';
import { waitForImmediate } from '@tallybus/runtime/wait-for-immediate';

export type Claim = Extract<LogEntry, { kind: 'claim' }>;
export type Logs = Pick<RunLogs, 'append' | 'read'>;

const retryMs = 250;
const noResponderTimeoutMs = 30_000;
/** No takeover can follow this closely on an append that succeeded. */
const trustedMs = 1500;

/** Another worker has claimed the run. */
export class Superseded extends Error {
  readonly by: Claim;

  constructor(by: Claim) {
    super('Another worker has taken over the run.');
    this.by = by;
  }
}

/** JetStream no longer has what was appended, so the run must start again from its job. */
export class LogLost extends Error {
  constructor() {
    super("The run's log is gone.");
  }
}

interface WriterOptions {
  logs: Logs;
  runId: string;
  /** Where the log ends, with this worker's claim. */
  position: number;
  /** When that claim was sent. */
  claimedAt: number;
  /** Nothing more can be written. */
  onLost(reason: unknown): void;
}

/** Appends one batch at a time, each on the condition that nobody else has appended since. */
export class LogWriter {
  readonly #options: WriterOptions;
  #position: number;
  #waiting: LogEntry[] | undefined;
  #ownedAt: number;
  #written: Promise<void> = Promise.resolve();

  constructor(options: WriterOptions) {
    this.#options = options;
    this.#position = options.position;
    this.#ownedAt = options.claimedAt;
  }

  /** Entries added in one turn of the event loop are written together, or not at all. */
  add(entry: LogEntry): void {
    this.#nextBatch().push(entry);
  }

  /** After a stall, finds out whether this worker still owns the run, by an append if need be. */
  async confirm(): Promise<void> {
    if (Date.now() - this.#ownedAt < trustedMs) return;
    this.#nextBatch();
    await this.#written;
  }

  /** Resolves when everything added so far is in the log. */
  flush(): Promise<void> {
    return this.#written;
  }

  #nextBatch(): LogEntry[] {
    if (this.#waiting) return this.#waiting;
    const batch: LogEntry[] = [];
    this.#waiting = batch;
    this.#written = this.#written.then(async () => {
      await waitForImmediate();
      this.#waiting = undefined;
      await this.#append(batch);
    });
    this.#written.catch(this.#options.onLost);
    return batch;
  }

  async #append(entries: LogEntry[]): Promise<void> {
    const { logs, runId } = this.#options;
    const startedAt = Date.now();
    for (;;) {
      try {
        const position = await logs.append(runId, entries, this.#position);
        this.#position = position === 'conflict' ? await this.#findOwnBatch(entries) : position;
        this.#ownedAt = startedAt;
        return;
      } catch (error) {
        const isFinal = error instanceof Superseded || error instanceof LogLost;
        if (isFinal || Date.now() > startedAt + noResponderTimeoutMs) throw error;
        await sleep(retryMs);
      }
    }
  }

  /** A conflict is a new owner's claim, or our own batch whose acknowledgement was lost. */
  async #findOwnBatch(sent: LogEntry[]): Promise<number> {
    const { logs, runId } = this.#options;
    for await (const { position, entries } of logs.read(runId, this.#position)) {
      const claim = entries.find((entry) => entry.kind === 'claim');
      if (claim) throw new Superseded(claim);
      // After NATS has lost appends, it gives their positions to another worker's batches.
      if (!isDeepStrictEqual(entries.map(identifyEntry), sent.map(identifyEntry))) break;
      return position;
    }
    throw new LogLost();
  }
}

function identifyEntry(entry: LogEntry): string {
  if (entry.kind === 'event') return `event ${entry.event.seq} at ${entry.event.at}`;
  return entry.kind === 'record' ? `record ${entry.key}` : entry.kind;
}
