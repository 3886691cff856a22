import { auditEntries } from '@tallybus/store/tables/audit';
import { z } from 'zod';
import { timeSchema } from '../../http/time.ts';

export const outcomeSchema = z.enum(auditEntries.outcome.enumValues);

export const auditEntrySchema = z.object({
  id: z.string(),
  actorId: z.string().nullable(),
  actorName: z.string().nullable(),
  action: z.string(),
  target: z.string(),
  outcome: outcomeSchema,
  detail: z.record(z.string(), z.unknown()),
  createTime: timeSchema,
});
