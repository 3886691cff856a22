import type { JetStreamManager, MsgRequest } from '@nats-io/jetstream';
import { headers, type NatsConnection, nanos } from '@nats-io/transport-node';
import { compiled } from '@tallybus/contracts/compiled';
import { type LogEntry, logBatchSchema } from '@tallybus/contracts/log-entry';
import { ensureStream } from './ensure-stream.ts';
import type { Inbox } from './inbox.ts';
import type { Payloads } from './payloads.ts';
import { storeMessage } from './store-message.ts';
import type { StreamSettings } from './stream-settings.ts';

const stream = 'TALLYBUS_LOG';

export interface LogBatch {
  /** Where the batch lies in the stream. Positions rise, but skip those of other runs. */
  position: number;
  entries: LogEntry[];
}

/** The news of one append. */
export interface LiveBatch {
  position: number;
  /** The position of the run's batch before this one, which shows whether any was missed. */
  previous: number;
  read(): Promise<LogEntry[]>;
}

interface RunLogsOptions {
  connection: NatsConnection;
  manager: JetStreamManager;
  inbox: Inbox;
  payloads: Payloads;
  settings: StreamSettings;
}

/** The logs of all runs: one stream, with a subject for each run. */
export class RunLogs {
  readonly #options: RunLogsOptions;

  constructor(options: RunLogsOptions) {
    this.#options = options;
  }

  ensure(): Promise<void> {
    const { manager, settings } = this.#options;
    return ensureStream(manager, {
      name: stream,
      subjects: ['tallybus.log.*'],
      max_age: nanos(settings.logRetentionMs),
      num_replicas: settings.replicas,
      // Listeners hear the server's copy, so they never see an append that it refused.
      republish: { src: 'tallybus.log.*', dest: 'tallybus.live.{{wildcard(1)}}' },
    });
  }

  /** Appends only if the run's last batch is still at `after` (0 for an empty log). */
  async append(runId: string, entries: LogEntry[], after: number): Promise<number | 'conflict'> {
    const { inbox, payloads } = this.#options;
    const batchHeaders = headers();
    const payload = await payloads.encode(entries, batchHeaders, 'logged', runId);
    const subject = `tallybus.log.${runId}`;
    return storeMessage(inbox, { subject, payload, headers: batchHeaders, after });
  }

  /** Asks the stream's leader batch by batch, which leaves no consumer behind. */
  async *read(runId: string, after = 0): AsyncGenerator<LogBatch> {
    const { manager, payloads } = this.#options;
    for (let position = after; ; ) {
      // The server takes `next_by_subj` here too, though the client types it for direct gets only.
      const next = { seq: position + 1, next_by_subj: `tallybus.log.${runId}` } as MsgRequest;
      const stored = await manager.streams.getMessage(stream, next);
      if (!stored) return;
      position = stored.seq;
      const batch = await payloads.decode({ headers: stored.header, json: () => stored.json() });
      yield { position, entries: compiled(logBatchSchema).parse(batch) };
    }
  }

  /** Deletes the logs of these runs, and the large payloads of their logs and jobs. */
  async purge(runIds: string[]): Promise<void> {
    const { manager, payloads } = this.#options;
    for (const runId of runIds) {
      const subject = `tallybus.log.${runId}`;
      // A purge scans the stream, and most logs that retention deletes have already expired.
      const lastBatch = await manager.streams.getMessage(stream, { last_by_subj: subject });
      if (lastBatch) await manager.streams.purge(stream, { filter: subject });
    }
    await payloads.removeOwnedBy(new Set(runIds));
  }

  /** Rejects if JetStream cannot store a message, although the server may still answer. */
  probeStorage(): Promise<void> {
    return this.#options.payloads.probeStorage();
  }

  /** Hears appends as they happen, with no promise of hearing all. Returns how to stop. */
  listen(runId: string, hear: (batch: LiveBatch) => void): () => void {
    const { connection, payloads } = this.#options;
    const subscription = connection.subscribe(`tallybus.live.${runId}`, {
      callback: (error, message) => {
        if (error) return;
        hear({
          position: Number(message.headers?.get('Nats-Sequence')),
          previous: Number(message.headers?.get('Nats-Last-Sequence')),
          read: async () => compiled(logBatchSchema).parse(await payloads.decode(message)),
        });
      },
    });
    return () => subscription.unsubscribe();
  }
}
