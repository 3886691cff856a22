import { ClientError } from '@tallybus/client/client-error';

/** The messages of `error.issues` by top-level field. A nested path prefixes its message. */
export function getFieldErrors(error: unknown): Map<string, string> {
  const fieldErrors = new Map<string, string>();
  const issues = error instanceof ClientError ? error.issues : undefined;
  for (const { path, message } of issues ?? []) {
    const [field, ...nestedPath] = path.map(String);
    if (field === undefined) continue;
    const text = nestedPath.length > 0 ? `${nestedPath.join('.')}: ${message}` : message;
    fieldErrors.set(field, [fieldErrors.get(field), text].filter(Boolean).join('; '));
  }
  return fieldErrors;
}
