import { TallybusError } from '@tallybus/contracts/errors';
import { quoteWithEscapes } from '../common.ts';

export function quotePostgresString(text: string): string {
  const quoted = quoteWithEscapes(text);
  if (text.includes('\0')) {
    throw new TallybusError('invalid_request', 'PostgreSQL text cannot hold a NUL character.');
  }
  return text.includes('\\') ? `E${quoted}` : quoted;
}
