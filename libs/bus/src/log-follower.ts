import type { LogEntry } from '@tallybus/contracts/log-entry';
import type { LiveBatch, RunLogs } from './run-logs.ts';

/** A silence may be a lost batch, but is usually a slow model, so each one doubles the next. */
const silenceMs = { first: 2000, longest: 8000 };
/** A slow reader keeps no more than this in memory. It finds the gap later, and rereads. */
const maxBufferedBatches = 64;

/** Reads one run's log in order, with nothing missed or repeated, as it grows. */
export class LogFollower {
  readonly #logs: RunLogs;
  readonly #runId: string;
  readonly #stopListening: () => void;
  readonly #heard: LiveBatch[] = [];
  #position = 0;
  #silenceMs = silenceMs.first;
  #closed = false;
  #wake: (() => void) | undefined;

  /** Listens from this moment on. */
  constructor(logs: RunLogs, runId: string) {
    this.#logs = logs;
    this.#runId = runId;
    this.#stopListening = logs.listen(runId, (batch) => {
      if (this.#heard.push(batch) > maxBufferedBatches) this.#heard.shift();
      this.#wake?.();
    });
  }

  /** Yields `caught up` each time that it has read the stored log to its end. */
  async *batches({ replay }: { replay: boolean }): AsyncGenerator<LogEntry[] | 'caught up'> {
    let behind = replay;
    while (!this.#closed) {
      if (behind) behind = !(yield* this.#reread());
      const next = this.#heard.shift();
      if (!next) {
        behind = !(await this.#hearSomething()) || behind;
      } else if (next.previous === this.#position) {
        this.#position = next.position;
        yield await next.read();
      } else if (next.position > this.#position) {
        behind = true;
      }
    }
  }

  close(): void {
    this.#closed = true;
    this.#stopListening();
    this.#wake?.();
  }

  /** False if NATS was out of reach, which the next silence tries again. */
  async *#reread(): AsyncGenerator<LogEntry[] | 'caught up', boolean> {
    try {
      for await (const { position, entries } of this.#logs.read(this.#runId, this.#position)) {
        if (this.#closed) return true;
        this.#position = position;
        yield entries;
      }
    } catch {
      this.#silenceMs = silenceMs.first;
      return false;
    }
    yield 'caught up';
    return true;
  }

  #hearSomething(): Promise<boolean> {
    if (this.#closed) return Promise.resolve(true);
    return new Promise((resolve) => {
      const silence = setTimeout(resolve, this.#silenceMs, false);
      this.#silenceMs = Math.min(2 * this.#silenceMs, silenceMs.longest);
      this.#wake = () => {
        this.#silenceMs = silenceMs.first;
        clearTimeout(silence);
        resolve(true);
      };
    });
  }
}
