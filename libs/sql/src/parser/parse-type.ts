import { createWordSet } from '../dialects/word-set.ts';
import { createExcerpt, createRefusal } from './refusal.ts';
import type { TokenStream } from './token-stream.ts';

// PostgreSQL's regclass and other OID alias types read the catalog, and a user's type can run a function.
const types = createWordSet(`bigint binary bit bool boolean bpchar bytea char character cidr date
  daterange datetime dec decimal double float float4 float8 inet int int2 int4 int8 integer interval
  json jsonb jsonpath money nchar numeric real signed smallint text time timestamp timestamptz timetz
  tinyint tsquery tsrange tstzrange tsvector unsigned uuid varchar year`);

/** Returns the type's first word. */
export function parseType(stream: TokenStream): string {
  const { key, text } = stream.next();
  if (!types.has(key)) {
    const usual = stream.grammar.castTypeAdvice;
    throw createRefusal(`The type ${createExcerpt(text)} is not allowed. Cast to ${usual}.`);
  }
  stream.takeOneOf('precision', 'varying', 'integer', 'int');
  if (stream.at('(')) stream.parenthesized(() => stream.list(parseSize));
  if (!stream.take('with', 'time', 'zone')) stream.take('without', 'time', 'zone');
  if (stream.take('character', 'set') || stream.take('charset')) stream.label();
  while (stream.take('[', ']'));
  return key;
}

function parseSize(stream: TokenStream): void {
  if (stream.peek().kind !== 'number') stream.fail('a number');
  stream.next();
}

export function isTypeName(key: string): boolean {
  return types.has(key);
}
