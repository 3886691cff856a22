import { quoteWithEscapes } from '../common.ts';

export function quoteMysqlString(text: string): string {
  return quoteWithEscapes(text).replaceAll('\0', '\\0');
}
