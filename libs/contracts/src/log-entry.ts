import { z } from 'zod';
import { accessSnapshotSchema } from './data-access.ts';
import { runEventSchema, usageSchema } from './events.ts';

/** Only `event` entries are public. */
export const logEntrySchema = z.discriminatedUnion('kind', [
  /** A worker takes the run, holding the queued job `jobId`. The highest epoch owns it. */
  z.object({
    kind: z.literal('claim'),
    epoch: z.int(),
    worker: z.string(),
    jobId: z.int(),
    at: z.number(),
  }),
  /** The outcome of work that a later owner must not repeat. */
  z.object({ kind: z.literal('record'), key: z.string(), value: z.unknown().optional() }),
  /** The access that all later events depend on. */
  z.object({ kind: z.literal('stamps'), stamps: z.array(accessSnapshotSchema) }),
  /** What one model call cost. */
  z.object({ kind: z.literal('usage'), usage: usageSchema }),
  /** `key` keeps a later owner from emitting the event again. */
  z.object({ kind: z.literal('event'), key: z.string().optional(), event: runEventSchema }),
]);
export type LogEntry = z.infer<typeof logEntrySchema>;

/** Entries that were appended together: all of them are in the log, or none. */
export const logBatchSchema = z.array(logEntrySchema);
