import type { z } from 'zod';
import { formatIssue, TallybusError, type ValidationIssue } from './errors.ts';

const maxIssuesInMessage = 5;
const maxIssues = 100;

export function describeIssues(error: z.ZodError): string {
  return error.issues.slice(0, maxIssuesInMessage).map(formatIssue).join('; ');
}

/** Parses input from outside, or throws `invalid_request` naming the fields at fault. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw createValidationError(parsed.error);
  return parsed.data;
}

/** Converts a Zod error to an `invalid_request` error with `issues`. */
export function createValidationError(error: z.ZodError): TallybusError {
  const issues = error.issues.slice(0, maxIssues).map(convertIssue);
  return new TallybusError('invalid_request', describeIssues(error), { issues });
}

function convertIssue({ path, code, message, ...parameters }: z.core.$ZodIssue): ValidationIssue {
  // `input` may be a secret, and nested issues are unbounded. JSON cannot encode a bigint.
  const entries = Object.entries(parameters)
    .filter(([key]) => !['input', 'errors', 'issues'].includes(key))
    .map(([key, value]) => [key, typeof value === 'bigint' ? String(value) : value]);
  const segments = path.map((segment) => (typeof segment === 'number' ? segment : String(segment)));
  return { path: segments, code, values: Object.fromEntries(entries), message };
}
