import { z } from 'zod';

/** How a wait for approval ended. */
export const verdictSchema = z.enum(['approved', 'declined', 'expired', 'cancelled']);
export type Verdict = z.infer<typeof verdictSchema>;

/** The body of `POST /agent/run/{id}/approve`, and the fields of an `approve` frame. */
export const decisionSchema = z.object({ callId: z.string().max(64), approved: z.boolean() });
export type Decision = z.infer<typeof decisionSchema>;

/** Unwinds a run that waits for a person, so that its worker is free. It is not a failure. */
export class RunSuspended extends Error {
  override readonly name = 'RunSuspended';
}
