import { z } from 'zod';

export const nameSchema = z
  .string()
  .regex(/^\p{L}[\p{L}\p{N}_]{0,39}$/u, 'must be up to 40 letters, digits and underscores');

export const scalarSchema = z.union([z.string().max(2000), z.number(), z.boolean()]);

export const fieldSchema = z.strictObject({
  type: z.enum(['text', 'number', 'date', 'boolean']).describe('A date is written 2026-08-31'),
  label: z.string().max(100).optional().describe('What a form calls it'),
  description: z.string().max(500).optional().describe('What it means, for a person or a model'),
  options: z.array(z.string().min(1).max(200)).min(1).max(200).optional().describe('Allowed texts'),
  default: scalarSchema.optional().describe('Used when no value is given'),
  optional: z.boolean().optional().describe('It may be left without a value'),
});
export type Field = z.infer<typeof fieldSchema>;
export type Fields = Record<string, Field>;

/** Numbers are kept as their digits, so that none is rounded. */
export const fieldValuesSchema = z.record(z.string(), z.union([z.string(), z.boolean()]));
export type FieldValues = z.infer<typeof fieldValuesSchema>;
