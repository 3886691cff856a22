import { TallybusError } from '@tallybus/contracts/errors';
import type { Field, Fields, FieldValues } from '@tallybus/contracts/workflow/fields';
import { z } from 'zod';

const maxTextLength = 8000;
const isoDate = z.iso.date();

const expected = {
  text: `text of up to ${maxTextLength} characters`,
  number: 'a number such as 1200.50; write a long one in quotes',
  date: 'a date such as 2026-08-31',
  boolean: 'true or false',
};

/** Returns the value in the stored form of `type`, or undefined if it is invalid. */
export function coerceValue(type: Field['type'], given: unknown): string | boolean | undefined {
  if (typeof given === 'object') return undefined;
  const text = String(given).trim();
  switch (type) {
    case 'text':
      return typeof given !== 'boolean' && text.length <= maxTextLength ? text : undefined;
    case 'number': {
      const wasRounded = typeof given === 'number' && Math.abs(given) > Number.MAX_SAFE_INTEGER;
      return !wasRounded && /^-?\d{1,35}(\.\d{1,30})?$/.test(text) ? text : undefined;
    }
    case 'date':
      return isoDate.safeParse(text).data;
    case 'boolean':
      return /^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : undefined;
  }
}

export function readField(field: Field, given: unknown): string | boolean | undefined {
  const value = coerceValue(field.type, given);
  const { options } = field;
  if (!options || typeof value !== 'string') return value;
  const equalsIgnoringCase = (option: string): boolean =>
    option.toLowerCase() === value.toLowerCase();
  return options.includes(value) ? value : options.find(equalsIgnoringCase);
}

export function getExpectation({ type, options }: Field): string {
  return options ? `one of ${options.join(', ')}` : expected[type];
}

export function isRequired(field: Field): boolean {
  return !field.optional && field.default === undefined;
}

/** Validates input values. An unknown name is rejected, since it may be a misspelled filter. */
export function readFields(fields: Fields, given: Map<string, unknown>): FieldValues {
  const known = Object.keys(fields);
  const problems = [...given.keys()]
    .filter((name) => !known.includes(name))
    .map((name) => `${name} is not asked for (${known.join(', ') || 'nothing is'})`);
  const values: FieldValues = {};
  for (const [name, field] of Object.entries(fields)) {
    const raw = isBlank(given.get(name)) ? field.default : given.get(name);
    if (raw === undefined && field.optional) continue;
    const value = raw === undefined ? undefined : readField(field, raw);
    const fault = raw === undefined ? 'is required:' : 'must be';
    if (value === undefined) problems.push(`${name} ${fault} ${getExpectation(field)}`);
    else values[name] = value;
  }
  if (problems.length === 0) return values;
  throw new TallybusError('invalid_request', `${problems.slice(0, 5).join('. ')}.`);
}

function isBlank(value: unknown): boolean {
  return value == null || (typeof value === 'string' && value.trim() === '');
}
