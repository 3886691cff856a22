import { type Dialect, quoteLiteral, type SqlValue } from '../dialects/quoting.ts';
import { dialects } from '../dialects/registry.ts';
import { createRefusal } from './refusal.ts';
import type { Token } from './tokens.ts';

/** Turns each `?` into a literal. With no values given, PostgreSQL's `?` is its JSON operator. */
export function bindParameters(
  tokens: Token[],
  values: readonly SqlValue[] | undefined,
  dialect: Dialect,
): void {
  let count = 0;
  tokens.forEach((token, index) => {
    if (token.kind !== 'placeholder') return;
    if (token.text === '?' && !values && dialects[dialect].hasQuestionMarkOperator) {
      Object.assign(token, { kind: 'symbol', key: '?' });
      return;
    }
    const value = token.text === '?' ? values?.[count++] : undefined;
    if (value === undefined) {
      throw createRefusal(
        `The placeholder ${token.text} has no value. Write the value as a literal.`,
      );
    }
    token.kind = typeof value === 'string' ? 'string' : 'number';
    replaceWithLiterals(tokens, index, [value], dialect);
  });
  if (values && count < values.length) {
    throw createRefusal(`The query has ${count} placeholders for ${values.length} values.`);
  }
}

/** Spaces on both sides keep a literal from joining its adjacent tokens, as in `1-?` or `x?`. */
export function replaceWithLiterals(
  tokens: Token[],
  index: number,
  values: readonly SqlValue[],
  dialect: Dialect,
): void {
  const token = tokens[index] as Token;
  const next = tokens[index + 1];
  token.text = values.map((value) => quoteLiteral(value, dialect)).join(', ');
  if (tokens[index - 1]?.key !== '(') token.gap ||= ' ';
  if (next && next.key !== ')' && next.key !== ',') next.gap ||= ' ';
}
