import { TallybusError } from '@tallybus/contracts/errors';
import { dialects } from './registry.ts';

export type Dialect = 'mysql' | 'mariadb' | 'postgres';
export type SqlValue = string | number | bigint | boolean | null;

export function quoteIdentifier(name: string, dialect: Dialect): string {
  const quote = dialects[dialect].identifierQuote;
  return quote + name.replaceAll(quote, quote + quote) + quote;
}

export function quoteTable(schema: string, table: string, dialect: Dialect): string {
  return `${quoteIdentifier(schema, dialect)}.${quoteIdentifier(table, dialect)}`;
}

export function quoteLiteral(value: SqlValue, dialect: Dialect): string {
  if (typeof value === 'string') return dialects[dialect].quoteString(value);
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw new TallybusError('invalid_request', `SQL has no number ${value}.`);
  }
  return String(value).toUpperCase();
}
