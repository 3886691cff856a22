import { areSnapshotsValid, createAccessNarrowedError } from '@tallybus/authorization/grant';
import { LogFollower } from '@tallybus/bus/log-follower';
import type { AccessSnapshot } from '@tallybus/contracts/data-access';
import { TallybusError } from '@tallybus/contracts/errors';
import type { RunEvent } from '@tallybus/contracts/events';
import type { Identity } from '@tallybus/contracts/identity';
import { readRunStates } from '@tallybus/store/runs';
import type { Store } from '@tallybus/store/store';
import type { Gateway } from '../../gateway.ts';

/** Maximum delay between storing the answer and `run.finished`, including a worker failover. */
const finishGraceMs = 30_000;

interface RunEventStreamOptions {
  runId: string;
  /** Replays existing events, provided that the user's access has not narrowed. */
  replay?: { identity: Identity; after: number };
  onEvent?: (event: RunEvent) => void;
}

/** A run's public events, in order, up to `run.finished`. */
export class RunEventStream {
  readonly runId: string;
  readonly #store: Store;
  readonly #replay: RunEventStreamOptions['replay'];
  readonly #onEvent: RunEventStreamOptions['onEvent'];
  readonly #follower: LogFollower;

  constructor({ store, logs }: Gateway, { runId, replay, onEvent }: RunEventStreamOptions) {
    this.runId = runId;
    this.#store = store;
    this.#replay = replay;
    this.#onEvent = onEvent;
    this.#follower = new LogFollower(logs, runId);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<RunEvent> {
    const after = this.#replay?.after ?? 0;
    let lastSeq = 0;
    try {
      for await (const batch of this.#follower.batches({ replay: this.#replay !== undefined })) {
        if (batch === 'caught up') {
          await this.#checkLogExpiry(lastSeq);
          continue;
        }
        for (const entry of batch) {
          if (entry.kind === 'stamps') await this.#checkAccess(entry.stamps);
          if (entry.kind !== 'event') continue;
          // A gap in `seq` means that retention has deleted the start of the log.
          if (entry.event.seq !== ++lastSeq) throw createLogExpiredError();
          this.#onEvent?.(entry.event);
          if (lastSeq > after) yield entry.event;
          if (entry.event.type !== 'run.finished') continue;
          if (lastSeq > after) return;
          throw new TallybusError('conflict', `This run ended at seq ${lastSeq}. Nothing follows.`);
        }
      }
    } finally {
      this.close();
    }
  }

  /** Ends the iteration without cancelling the run. */
  close(): void {
    this.#follower.close();
  }

  async #checkAccess(stamps: AccessSnapshot[]): Promise<void> {
    if (!this.#replay) return;
    const { tenantId, userId } = this.#replay.identity;
    const configuration = await this.#store.configuration(tenantId);
    if (!(await areSnapshotsValid(configuration, userId, stamps)))
      throw createAccessNarrowedError();
  }

  /** A log without `run.finished` is valid only while the run is active. */
  async #checkLogExpiry(lastSeq: number): Promise<void> {
    const states = await readRunStates(this.#store.db, [this.runId]).catch(() => undefined);
    if (!states) return;
    const finishTime = states[0] ? states[0].finishTime : new Date(0);
    if (!finishTime) return;
    const neverLogged = lastSeq === 0 && this.#replay !== undefined;
    const graceMs = neverLogged ? 1000 : finishGraceMs;
    if (Date.now() - finishTime.getTime() > graceMs) throw createLogExpiredError();
  }
}

function createLogExpiredError(): TallybusError {
  return new TallybusError(
    'log_expired',
    "This run's events have expired. Load its stored answer.",
  );
}
