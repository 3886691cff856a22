import { z } from 'zod';
import { identitySchema } from './identity.ts';
import { defineRequest } from './subject.ts';

/** The values that one subquery of a row filter returned for a user. */
export const accessValueSetSchema = z.object({
  /** A hash of the filter and its table. */
  filter: z.string(),
  /** A hash of the query that read the values, before the user's attributes were bound. */
  probe: z.string(),
  /** The digests of the values' chunks in `access_value_chunks`. */
  chunks: z.array(z.string()),
  /** Replaces `chunks` for a set that is too large to store. */
  checksum: z.string().optional(),
});
export type AccessValueSet = z.infer<typeof accessValueSetSchema>;

/** Whether the source's access tables still grant the user everything that they did. */
export const verifyAccessValues = defineRequest({
  name: 'tallybus.sql.verify-access-values',
  request: identitySchema.extend({
    dataSourceId: z.string(),
    valueSets: z.array(accessValueSetSchema),
  }),
  reply: z.object({ isValid: z.boolean() }),
  idempotent: true,
});
export type AccessValueRequest = z.infer<typeof verifyAccessValues.request>;
