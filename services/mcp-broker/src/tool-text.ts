const maxOutputLength = 24_000;

export function boundText(text: string): string {
  if (text.length <= maxOutputLength) return text;
  // A number cut in two would read as a smaller one, and half a surrogate pair is not text.
  const kept = text.slice(0, maxOutputLength).replace(/(?:[\d.,]{1,64}|[\ud800-\udbff])$/, '');
  return `${kept}\n[Truncated: these are the first ${kept.length} of ${text.length} characters.]`;
}

/** JSON parsing has already rounded such a number, so its digits cannot be trusted. */
export function isRounded(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

export function holdsRoundedNumber(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return isRounded(value);
  return Object.values(value).some(holdsRoundedNumber);
}
