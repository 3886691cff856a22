import { recordId } from '@tallybus/contracts/ids';
import { z } from 'zod';

/** RuoYi's switches are the strings "0" and "1". Its server also takes the numbers. */
export const digitBooleanField = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.enum(['0', '1']),
);

export const statusField = digitBooleanField
  .default('0')
  .describe('"0" is enabled, "1" is disabled');

/** Accepts a numeric string, as forms send. */
export const revisionField = z
  .union(
    [
      z.int(),
      z
        .string()
        .regex(/^\d{1,10}$/)
        .transform(Number),
    ],
    'must be an integer',
  )
  .nullish()
  .describe(
    'The `revision` that was read. If the record has changed since, the edit is a `conflict`',
  );

export const remarkField = z.string().max(500).optional();

export const idList = z
  .array(recordId)
  .max(200)
  .overwrite((ids) => [...new Set(ids)])
  .default([]);

export function nameField(maxLength: number): z.ZodString {
  return z.string().trim().min(1).max(maxLength);
}
