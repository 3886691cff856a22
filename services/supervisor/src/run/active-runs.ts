import { TallybusError } from '@tallybus/contracts/errors';
import { type Job, runCancelled } from '@tallybus/contracts/job';
import { repeat } from '@tallybus/runtime/repeat';
import type { Service } from '@tallybus/runtime/service';
import { readRunStates } from '@tallybus/store/runs';
import type { Supervisor } from '../supervisor.ts';

const pollMs = 1000;
const freshJobMs = 2000;

export function cancelled(): TallybusError {
  return new TallybusError('cancelled', 'The run was cancelled.');
}

/** The runs in this process, and the ways in which one is stopped from outside. */
export class ActiveRuns {
  readonly #controllers = new Map<string, AbortController>();
  readonly #justCancelled = new Set<string>();
  readonly #startedAt = Date.now();
  readonly #notices: Service;
  readonly #polling: Service;

  constructor({ bus, store, logger }: Pick<Supervisor, 'bus' | 'store' | 'logger'>) {
    this.#notices = bus.listen(runCancelled, ({ runId }) => {
      this.#controllers.get(runId)?.abort(cancelled());
      this.#justCancelled.add(runId);
      setTimeout(() => this.#justCancelled.delete(runId), 2 * freshJobMs).unref();
    });
    // A notice can be lost; the stored request cannot.
    this.#polling = repeat({ everyMs: pollMs, purpose: 'look for cancelled runs', logger }, () =>
      this.#poll(store),
    );
  }

  /** Whether a notice of the job's cancellation would have been heard, and still be known. */
  hasWatched({ admittedAt }: Job): boolean {
    return admittedAt > Math.max(this.#startedAt, Date.now() - freshJobMs);
  }

  enter(runId: string): AbortController {
    const controller = new AbortController();
    this.#controllers.set(runId, controller);
    if (this.#justCancelled.has(runId)) controller.abort(cancelled());
    return controller;
  }

  leave(runId: string): void {
    this.#controllers.delete(runId);
  }

  /** Drops every run where it stands, for another worker to take over from the log. */
  handOver(): void {
    const reason = new Error('The supervisor is stopping.');
    for (const controller of this.#controllers.values()) controller.abort(reason);
  }

  async stop(): Promise<void> {
    await Promise.all([this.#polling.stop(), this.#notices.stop()]);
  }

  async #poll(store: Supervisor['store']): Promise<void> {
    if (this.#controllers.size === 0) return;
    const states = await readRunStates(store.db, [...this.#controllers.keys()]);
    for (const { id, cancelRequested } of states) {
      if (cancelRequested) this.#controllers.get(id)?.abort(cancelled());
    }
  }
}
