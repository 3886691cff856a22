import { parseJson } from '@tallybus/model/parse-json';

/** The JSON Schema keywords that coercion reads. A schema from an MCP server may lack any. */
export interface ArgumentSchema {
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  properties?: Record<string, ArgumentSchema>;
  additionalProperties?: ArgumentSchema | boolean;
  items?: ArgumentSchema;
  anyOf?: ArgumentSchema[];
}

type JsonObject = Record<string, unknown>;

const maxWrapperDepth = 4;
const envelopeKey = /^(arguments|args|parameters|params|input|properties)$/;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Removes a Markdown code fence that encloses all of `text`. */
export function stripCodeFence(text: string): string {
  const trimmed = text.trim();
  if (!trimmed.startsWith('```') || !trimmed.endsWith('```')) return text;
  return trimmed
    .slice(3, -3)
    .replace(/^(json|\w*\r?\n)/, '')
    .trim();
}

/**
 * Removes the wrapping that small models put around a value: JSON in a string, a one-element
 * array, an envelope object. A value that has no single reading is left for validation to reject.
 */
export function coerceArguments(value: unknown, schema: ArgumentSchema | undefined): unknown {
  if (!isObject(schema)) return value;
  const branches = listBranches(schema);
  let candidate = value;
  for (let depth = 0; candidate !== undefined && depth <= maxWrapperDepth; depth++) {
    const inner = unwrapValue(candidate);
    // Where a string is one of several types, JSON of another is not meant as text.
    const isEncoded =
      typeof candidate === 'string' &&
      typeof inner === 'object' &&
      inner !== null &&
      branches.some((branch) => branch.type !== undefined && matchesType(inner, branch));
    const branch = isEncoded ? undefined : branches.find((it) => matchesType(candidate, it));
    if (branch) return coerceContent(candidate, branch);
    if (Number.isSafeInteger(candidate) && branches.some(({ type }) => type === 'string')) {
      return String(candidate);
    }
    candidate = inner;
  }
  const list = branches.find(({ type }) => type === 'array');
  return list && value !== null && value !== '' ? coerceContent([value], list) : value;
}

function listBranches(schema: ArgumentSchema): ArgumentSchema[] {
  if (Array.isArray(schema.anyOf)) return schema.anyOf.filter(isObject).flatMap(listBranches);
  return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema];
}

function matchesType(value: unknown, { type, const: constant }: ArgumentSchema): boolean {
  if (constant !== undefined) return value === constant;
  if (type === undefined) return true;
  if (value === null) return type === 'null';
  if (Array.isArray(value)) return type === 'array';
  return type === 'integer' ? Number.isInteger(value) : typeof value === type;
}

/** Returns the value inside one layer of wrapping, or undefined if there is none. */
function unwrapValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.length === 1 ? value[0] : undefined;
  if (isObject(value)) {
    const { type: _type, value: inner, ...rest } = value;
    return Object.keys(rest).length === 0 ? inner : undefined;
  }
  if (typeof value !== 'string') return undefined;
  const text = stripCodeFence(value).trim();
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  // Python's quotes are unambiguous only where the text has no other quotes or escapes.
  const isPythonLiteral = /^[[{][^"\\]*$/.test(text);
  const parsed = parseJson(isPythonLiteral ? text.replaceAll("'", '"') : text);
  // A number that does not print as it was written may have been rounded.
  return typeof parsed === 'number' && String(parsed) !== text ? undefined : parsed;
}

function coerceContent(value: unknown, schema: ArgumentSchema): unknown {
  const isNestedList = Array.isArray(value) && Array.isArray(unwrapValue(value));
  if (isNestedList && schema.items?.type === 'string') return coerceContent(value[0], schema);
  if (Array.isArray(value)) return value.map((item) => coerceArguments(item, schema.items));
  if (typeof value === 'string' && Array.isArray(schema.enum) && !schema.enum.includes(value)) {
    const normalized = String(unwrapValue(value) ?? value).toLowerCase();
    return schema.enum.find((option) => option === normalized) ?? value;
  }
  if (!isObject(value)) return value;
  const { properties = {}, additionalProperties } = schema;
  const otherSchema = isObject(additionalProperties) ? additionalProperties : undefined;
  return Object.fromEntries(
    Object.entries(removeEnvelope(value, properties)).map(([key, field]) => [
      key,
      coerceArguments(field, Object.hasOwn(properties, key) ? properties[key] : otherSchema),
    ]),
  );
}

/** Lifts the fields out of `{"arguments": {…}}`, or out of a sole unknown key such as the tool's name. */
function removeEnvelope(value: JsonObject, properties: JsonObject): JsonObject {
  const isKnown = (key: string): boolean => Object.hasOwn(properties, key);
  const keys = Object.keys(value);
  const key = keys.find((it) => !isKnown(it) && (keys.length === 1 || envelopeKey.test(it)));
  if (key === undefined) return value;
  const inner = coerceArguments(value[key], { type: 'object' });
  if (!isObject(inner) || !Object.keys(inner).some(isKnown)) return value;
  // Beside an envelope, `name` is the tool's. Any other field is kept for validation to judge.
  const siblings = Object.entries(value).filter(([it]) => it !== key && it !== 'name');
  const hasConflict = siblings.some(([it]) => Object.hasOwn(inner, it));
  return hasConflict ? value : { ...Object.fromEntries(siblings), ...inner };
}
