import type { LogEntry } from '@tallybus/contracts/log-entry';
import { LogLost, type Logs } from './log-writer.ts';

interface Claimant {
  runId: string;
  traceId: string;
  worker: string;
  jobId: number;
}

export interface ClaimedLog {
  /** Everything in the log, up to and including the claim. */
  entries: LogEntry[];
  position: number;
}

/**
 * Makes this worker the run's one writer, or finds the run finished. It first assumes an empty
 * log, so the usual run starts with one append and no read.
 */
export async function claimRun(logs: Logs, claimant: Claimant): Promise<ClaimedLog | 'finished'> {
  const { runId, traceId, worker, jobId } = claimant;
  const entries: LogEntry[] = [];
  let position = 0;
  for (;;) {
    const epoch = entries.filter(({ kind }) => kind === 'claim').length + 1;
    const batch: LogEntry[] = [{ kind: 'claim', epoch, worker, jobId, at: Date.now() }];
    if (position === 0) {
      const event = { type: 'run.started', runId, seq: 1, at: Date.now(), traceId } as const;
      batch.push({ kind: 'event', event });
    }
    const appended = await logs.append(runId, batch, position);
    if (appended !== 'conflict') return { entries: [...entries, ...batch], position: appended };

    const known = position;
    for await (const logged of logs.read(runId, position)) {
      entries.push(...logged.entries);
      position = logged.position;
    }
    if (position === known) throw new LogLost();
    const last = entries.at(-1);
    if (last?.kind === 'event' && last.event.type === 'run.finished') return 'finished';
  }
}

/** How many owners in a row have had the run and recorded no work. The last is yet to try. */
export function countClaimsWithoutProgress(entries: LogEntry[]): number {
  const sinceWork = entries.slice(entries.findLastIndex(({ kind }) => kind === 'record') + 1);
  return sinceWork.filter(({ kind }) => kind === 'claim').length - 1;
}
