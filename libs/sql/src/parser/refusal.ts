import { TallybusError } from '@tallybus/contracts/errors';

export function createRefusal(message: string): TallybusError {
  return new TallybusError('sql_refused', message);
}

/** A query fragment, truncated for an error message. */
export function createExcerpt(text: string): string {
  return text.length > 64 ? `${text.slice(0, 64)}…` : text;
}
