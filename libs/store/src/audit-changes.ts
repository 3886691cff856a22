import type { FieldChange } from '@tallybus/contracts/audit';

type Values = Record<string, unknown>;

/** In characters of JSON, for each of a field's old and new values. */
export const maxValueLength = 4000;
const contextLength = 200;
const redacted = '[redacted]';
/** A bare `key` is a credential only in a URL: in a report's definition it names a column. */
const credentialName =
  /((api|access|secret|private|subscription|[?&;])[-_]?key|token|secret|password|passwd|pwd|authorization|credentials?)$/i;

/** The old and new values of `fields` for an audit entry. The caller leaves out secret fields. */
export function describeChanges(
  fields: string[],
  before: Values | undefined,
  after: Values | undefined,
): Record<string, FieldChange> {
  const changes = fields.flatMap((field) => {
    const [oldValue = null, newValue = null] = [before?.[field], after?.[field]];
    if (isEmpty(oldValue) && isEmpty(newValue) && !(before && after)) return [];
    return [[field, limitChange(redactCredentials(oldValue), redactCredentials(newValue))]];
  });
  return Object.fromEntries(changes);
}

function isEmpty(value: unknown): boolean {
  return ['null', '""', '[]', '{}'].includes(JSON.stringify(value));
}

/** A free-form value, such as a model's `extraBody` or a URL, can hold a credential too. */
function redactCredentials(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value), (key, item) => {
    if (typeof item !== 'string') return item;
    return credentialName.test(key) ? redacted : redactUrl(item);
  });
}

function redactUrl(text: string): string {
  if (!/^[a-z][a-z\d+:]{0,30}:\/\/\S*$/i.test(text)) return text;
  return text
    .replace(/^([^/]*\/\/)[^/?]*@/, `$1${redacted}@`)
    .replace(/([?&;][\w.-]+)=[^&;]*/g, (option, name) =>
      credentialName.test(name) ? `${name}=${redacted}` : option,
    );
}

function limitChange(oldValue: unknown, newValue: unknown): FieldChange {
  if (isWithinLimit(oldValue) && isWithinLimit(newValue)) return { old: oldValue, new: newValue };
  // Truncation alone would hide an edit near the end of a long value.
  const [removed, added] = removeCommonParts(oldValue, newValue).map(truncateValue);
  return { old: removed, new: added, partial: true };
}

function isWithinLimit(value: unknown): boolean {
  return JSON.stringify(value).length <= maxValueLength;
}

function truncateValue(value: unknown): unknown {
  if (isWithinLimit(value)) return value;
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return `${text.slice(0, maxValueLength).toWellFormed()}…`;
}

function removeCommonParts(left: unknown, right: unknown): [unknown, unknown] {
  if (typeof left === 'string' && typeof right === 'string') return removeCommonPrefix(left, right);
  if (Array.isArray(left) && Array.isArray(right)) {
    return [subtractItems(left, right), subtractItems(right, left)];
  }
  if (!isObject(left) || !isObject(right)) return [left, right];
  const pairs = Object.keys({ ...left, ...right })
    .filter((key) => JSON.stringify(left[key]) !== JSON.stringify(right[key]))
    .map((key) => ({ key, values: removeCommonParts(left[key], right[key]) }));
  const buildSide = (index: 0 | 1): Values =>
    Object.fromEntries(pairs.map(({ key, values }) => [key, values[index]]));
  return [buildSide(0), buildSide(1)];
}

function isObject(value: unknown): value is Values {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function subtractItems(items: unknown[], others: unknown[]): unknown[] {
  const excluded = new Set(others.map((item) => JSON.stringify(item)));
  return items.filter((item) => !excluded.has(JSON.stringify(item)));
}

function removeCommonPrefix(left: string, right: string): [string, string] {
  let index = 0;
  while (index < left.length && left[index] === right[index]) index++;
  if (index <= contextLength) return [left, right];
  const slice = (text: string): string => `…${text.slice(index - contextLength).toWellFormed()}`;
  return [slice(left), slice(right)];
}
