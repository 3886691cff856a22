import { compiled } from '@tallybus/contracts/compiled';
import { TallybusError } from '@tallybus/contracts/errors';
import { describeIssues } from '@tallybus/contracts/validate';
import { parseJson } from '@tallybus/model/parse-json';
import { z } from 'zod';
import { type ArgumentSchema, coerceArguments, stripCodeFence } from './coerce-arguments.ts';

const checkedByCode = ['maxLength', 'minItems', 'maxItems', 'minimum', 'maximum'] as const;

/** The JSON Schema that a model is shown. Bounds are left out, since every call pays for them. */
export function toolParameters(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, {
    io: 'input',
    override: ({ jsonSchema }) => {
      for (const bound of checkedByCode) delete jsonSchema[bound];
      // Gemini takes only a subset of JSON Schema, which has no `const`.
      if (typeof jsonSchema.const === 'string') jsonSchema.enum = [jsonSchema.const];
      delete jsonSchema.const;
    },
  });
  return parameters;
}

/** Models often send null or "" for what they mean to leave out, and SQL in a code fence. */
function normalizeFields(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(normalizeFields);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, field]) => field !== null && field !== '')
      .map(([key, field]) => [
        key,
        key === 'sql' && typeof field === 'string' ? unwrapSql(field) : normalizeFields(field),
      ]),
  );
}

function unwrapSql(text: string): string {
  const decoded = parseJson(text);
  return stripCodeFence(typeof decoded === 'string' ? decoded : text);
}

const argumentSchemas = new WeakMap<z.ZodType, ArgumentSchema>();

/** Parses a call's JSON, and removes any wrapping that `schema` does not expect. */
export function decodeArguments(text: string, schema: ArgumentSchema): unknown {
  const value = parseJson(stripCodeFence(text).trim() || '{}');
  if (value === undefined) {
    throw new TallybusError('invalid_request', 'The arguments are not valid JSON.');
  }
  return coerceArguments(value || {}, schema);
}

export function parseArguments<Schema extends z.ZodType>(
  schema: Schema,
  text: string,
): z.output<Schema> {
  const argumentSchema = argumentSchemas.getOrInsertComputed(
    schema,
    () => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as ArgumentSchema,
  );
  const value = normalizeFields(decodeArguments(text, argumentSchema));
  const parsed = compiled(schema).safeParse(value);
  if (parsed.success) return parsed.data;
  throw new TallybusError('invalid_request', `Bad arguments. ${describeIssues(parsed.error)}`);
}

export function noSuchTool(name: string, available: { name: string }[]): TallybusError {
  const names = available.map((tool) => tool.name).join(', ');
  return new TallybusError('invalid_request', `"${name}" is not available. Use one of: ${names}.`);
}
