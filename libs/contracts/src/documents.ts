import { z } from 'zod';

/** A record as a file holds it: a `kind` and the API's fields, with names in place of ids. */
export const documentSchema = z.record(z.string(), z.unknown());
export type ConfigDocument = z.infer<typeof documentSchema>;

const outcomeSchema = z.object({
  kind: z.string(),
  name: z.string(),
  id: z.string().optional().describe('Absent for what a dry run would create'),
  action: z.enum(['created', 'changed', 'unchanged']),
  fields: z.array(z.string()).describe('Those that changed'),
});
export type Outcome = z.infer<typeof outcomeSchema>;

export const appliedSchema = z.object({
  outcomes: z.array(outcomeSchema),
  warnings: z.array(z.string()),
});
export type Applied = z.infer<typeof appliedSchema>;
