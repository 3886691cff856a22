import { TallybusError } from '@tallybus/contracts/errors';
import { describeIssues } from '@tallybus/contracts/validate';
import { z } from 'zod';

export type Environment = Record<string, string | undefined>;

/** Reads the variables that a schema names. An empty variable counts as unset. */
export function readSettings<Schema extends z.ZodType>(
  schema: Schema,
  env: Environment,
): z.output<Schema> {
  const set = Object.fromEntries(Object.entries(env).filter(([, value]) => value));
  const parsed = schema.safeParse(set, {
    error: (issue) => (issue.input === undefined ? 'must be set' : undefined),
  });
  if (parsed.success) return parsed.data;
  throw new TallybusError('invalid_request', `Bad setting. ${describeIssues(parsed.error)}`);
}

export function countSetting(fallback: number): z.ZodType<number> {
  return z.coerce.number().int().positive().default(fallback);
}

export function listSetting(): z.ZodType<string[]> {
  return z
    .string()
    .default('')
    .transform((text) => text.split(',').map((item) => item.trim()))
    .transform((items) => items.filter((item) => item !== ''));
}
