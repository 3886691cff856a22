import type { AccessSnapshot } from '@tallybus/contracts/data-access';
import type { EventDraft, RunEvent, Usage } from '@tallybus/contracts/events';
import type { LogEntry } from '@tallybus/contracts/log-entry';
import type { LogWriter } from './log-writer.ts';

type Delta = Extract<EventDraft, { delta: string }>;

/** Text is held back this long, so that a run appends a few times a second, not once a token. */
const coalesceMs = 60;

/**
 * A run's log as its code uses it. After a takeover that code runs again from the start: work
 * that is recorded is not done again, and an event whose key is logged is not emitted again.
 */
export class Journal {
  /** Those of earlier owners too. */
  readonly events: RunEvent[] = [];
  readonly usage: Required<Usage> = {
    modelCalls: 0,
    inputTokens: 0,
    outputTokens: 0,
    cachedInputTokens: 0,
  };
  readonly #runId: string;
  readonly #writer: LogWriter;
  readonly #records = new Map<string, unknown>();
  readonly #emitted = new Set<string>();
  readonly #stamps = new Map<string, AccessSnapshot>();
  readonly #stampsForProse: AccessSnapshot[] = [];
  #held: Delta | undefined;
  #holding: NodeJS.Timeout | undefined;

  constructor(runId: string, logged: LogEntry[], writer: LogWriter) {
    this.#runId = runId;
    this.#writer = writer;
    for (const entry of logged) this.#remember(entry);
  }

  get stamps(): AccessSnapshot[] {
    return [...this.#stamps.values()];
  }

  has(key: string): boolean {
    return this.#records.has(key) || this.#emitted.has(key);
  }

  /** Does the work unless its value, which must be plain JSON, is already recorded. */
  async once<Value>(key: string, work: () => Promise<Value>): Promise<Value> {
    if (this.#records.has(key)) return this.#records.get(key) as Value;
    const value = await work();
    this.#add({ kind: 'record', key, value });
    return value;
  }

  /** Without a key, an event is emitted every time: only inside `once` is that safe. */
  emit(draft: EventDraft, key?: string): void {
    if (key !== undefined && this.#emitted.has(key)) return;
    this.#release();
    if ('delta' in draft) this.stamp(this.#stampsForProse.splice(0));
    const event = { ...draft, runId: this.#runId, seq: this.events.length + 1, at: Date.now() };
    this.#add({ kind: 'event', key, event });
  }

  /** Emits the first delta at once, and joins those that follow closely. */
  stream(delta: Delta): void {
    const held = this.#held;
    if (held?.type === delta.type && held.stepId === delta.stepId) {
      held.delta += delta.delta;
    } else if (this.#holding && !held && this.events.at(-1)?.type === delta.type) {
      this.#held = delta;
    } else {
      this.emit(delta);
      this.#holding ??= setTimeout(() => this.#endHold(), coalesceMs);
    }
  }

  /** Notes the access that the rest of the run depends on. Call it before showing the data. */
  stamp(stamps: AccessSnapshot[]): void {
    const fresh = stamps.filter((stamp) => !this.#stamps.has(JSON.stringify(stamp)));
    if (fresh.length > 0) this.#add({ kind: 'stamps', stamps: fresh });
  }

  /** Like an event without a key, it is safe only inside `once`. */
  spend(usage: Usage): void {
    this.#add({ kind: 'usage', usage });
  }

  /** For data that only the model is shown: the stamps apply if it goes on to write any prose. */
  stampProse(stamps: AccessSnapshot[]): void {
    this.#stampsForProse.push(...stamps);
  }

  /** Resolves when everything so far is in the log, and this worker still owns the run. */
  flush(): Promise<void> {
    this.#release();
    return this.#writer.flush();
  }

  /** Rejects if another worker has taken over. It costs nothing right after an append. */
  confirm(): Promise<void> {
    return this.#writer.confirm();
  }

  #endHold(): void {
    if (this.#held) this.#holding?.refresh();
    else this.#holding = undefined;
    this.#release();
  }

  #release(): void {
    const held = this.#held;
    this.#held = undefined;
    if (held) this.emit(held);
  }

  #add(entry: LogEntry): void {
    this.#release();
    this.#remember(entry);
    this.#writer.add(entry);
  }

  #remember(entry: LogEntry): void {
    switch (entry.kind) {
      case 'record':
        this.#records.set(entry.key, entry.value);
        return;
      case 'stamps':
        for (const stamp of entry.stamps) this.#stamps.set(JSON.stringify(stamp), stamp);
        return;
      case 'event':
        this.events.push(entry.event);
        if (entry.key !== undefined) this.#emitted.add(entry.key);
        return;
      case 'usage':
        this.usage.modelCalls += entry.usage.modelCalls;
        this.usage.inputTokens += entry.usage.inputTokens;
        this.usage.outputTokens += entry.usage.outputTokens;
        this.usage.cachedInputTokens += entry.usage.cachedInputTokens ?? 0;
        return;
      case 'claim':
        return;
    }
  }
}
