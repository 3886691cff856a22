import type { EventOf, RunEvent } from '@tallybus/contracts/events';

/** One run's events, in order and once each. Iterating ends after `run.finished`. */
export class RunStream implements AsyncIterable<RunEvent> {
  readonly runId: string;
  /** The `seq` of the last event received. */
  lastSeq: number;
  readonly #unread: RunEvent[] = [];
  readonly #leave: () => void;
  #end: { error?: unknown } | undefined;
  #wake: (() => void) | undefined;

  constructor(runId: string, after: number, leave: () => void) {
    this.runId = runId;
    this.lastSeq = after;
    this.#leave = leave;
  }

  receive(event: RunEvent): void {
    if (event.seq <= this.lastSeq) return;
    this.lastSeq = event.seq;
    this.#unread.push(event);
    if (event.type === 'run.finished') this.#end = {};
    this.#wake?.();
  }

  fail(error: unknown): void {
    this.#end ??= { error };
    this.#wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<RunEvent> {
    try {
      while (this.#unread.length > 0 || !this.#end) {
        if (this.#unread.length > 0) yield* this.#unread.splice(0);
        else await this.#news();
      }
      if (this.#end.error) throw this.#end.error;
    } finally {
      if (!this.#end) this.#leave();
    }
  }

  #news(): Promise<void> {
    return new Promise((wake) => {
      this.#wake = wake;
    });
  }

  /** Waits for the end of the run. */
  async collect(): Promise<{ events: RunEvent[]; finished: EventOf<'run.finished'> }> {
    const events: RunEvent[] = [];
    for await (const event of this) events.push(event);
    return { events, finished: events.at(-1) as EventOf<'run.finished'> };
  }
}
