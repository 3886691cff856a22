type Values = Record<string, unknown>;

export function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

function isBlank(value: unknown): boolean {
  return value == null || value === '';
}

/** Those of the changes that are real. A secret is never stored, so only null clears it. */
export function realChanges<Row extends object>(stored: Row, changes: Row): Row {
  const differs = ([field, value]: [string, unknown]): boolean => {
    const before = (stored as Values)[field];
    return value === '' ? !isBlank(before) : value !== undefined && !isSame(value, before);
  };
  return Object.fromEntries(Object.entries(changes).filter(differs)) as Row;
}

/**
 * An edit names only what changed. So it can neither drop a field that the form does not show,
 * nor undo someone else's edit of another field.
 */
export function editBody(id: string, changes: Values): Values {
  return { ...changes, id, clear: Object.keys(changes).filter((field) => isBlank(changes[field])) };
}

/** A field that is null in `blank` is sent as null when empty, so that the API gives it no default. */
export function createBody(values: Values, blank: Values): Values {
  return Object.fromEntries([
    ...Object.entries(blank).filter(([, value]) => value === null),
    ...Object.entries(values).filter(([, value]) => !isBlank(value)),
  ]);
}
