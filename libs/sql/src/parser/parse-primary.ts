import { quoteIdentifier } from '../dialects/quoting.ts';
import { createWordSet } from '../dialects/word-set.ts';
import { clockWords, intervalUnits } from './keywords.ts';
import { parseCall } from './parse-call.ts';
import { parseExpression } from './parse-expression.ts';
import { atSubquery, parseComparedSubquery, parseSubquery } from './parse-query.ts';
import { isTypeName, parseType } from './parse-type.ts';
import { createExcerpt, createRefusal } from './refusal.ts';
import type { Column, Expression } from './syntax.ts';
import type { TokenStream } from './token-stream.ts';
import { replace } from './tokens.ts';

const constants = createWordSet('null true false');
const quantifiers = createWordSet('exists any some all');
const mysqlLiteralPrefix = /^(?:date|time|timestamp|n|_utf8|_utf8mb[34]|_binary|_latin1|_ascii)$/;

export function parsePrimary(stream: TokenStream): Expression {
  const { kind, key } = stream.peek();
  if (key === '(') return parseParenthesized(stream);
  if (kind !== 'word' && kind !== 'quoted') return parseLiteral(stream);
  const following = stream.peek(1).key;
  if (following === '.') return parseColumn(stream);
  if (constants.has(key)) return parseLiteral(stream);
  if (key === 'case') return stream.nested(parseCase);
  if (key === 'interval' && stream.grammar.hasIntervalExpressions)
    return stream.nested(parseMysqlInterval);
  if (key === 'array' && stream.grammar.hasArrayConstructor) return parseArray(stream);
  if (atTypedLiteral(stream)) return parseTypedLiteral(stream);
  const start = stream.position;
  if (following === '(' && quantifiers.has(key)) {
    stream.next();
    const parse =
      key !== 'exists' && atSubquery(stream) ? parseComparedSubquery : parseParenthesized;
    return stream.operation(key, start, [parse(stream)]);
  }
  if (following === '(') return parseCall(stream);
  if (!clockWords.has(key)) return parseColumn(stream);
  stream.next();
  return stream.operation(key, start);
}

function parseLiteral(stream: TokenStream): Expression {
  const start = stream.position;
  const { kind, text } = stream.peek();
  if (kind === 'symbol' || kind === 'end') stream.fail('a column, a value or a function');
  stream.next();
  // PostgreSQL joins strings too, but then reads the second by the first one's escape rules.
  while (
    kind === 'string' &&
    stream.grammar.concatenatesAdjacentStrings &&
    stream.peek().kind === 'string'
  )
    stream.next();
  if (stream.position > start + 1) return stream.operation('joined strings', start);
  return { kind: 'literal', text, start, end: stream.position };
}

function parseParenthesized(stream: TokenStream): Expression {
  if (atSubquery(stream)) return parseSubquery(stream);
  const start = stream.position;
  const items = stream.parenthesized(() => stream.list(parseExpression));
  if (items.length > 1) return stream.operation('row', start, items);
  return { ...(items[0] as Expression), start, end: stream.position };
}

function parseColumn(stream: TokenStream): Column {
  const start = stream.position;
  const isQualified =
    stream.grammar.allowsReservedQualifiers && stream.peek(1).key === '.' && !stream.peek(1).gap;
  const parts = [isQualified && !stream.peek(2).gap ? stream.label() : stream.name()];
  while (parts.length < 3 && stream.take('.')) parts.push(stream.take('*') ? '*' : stream.label());
  if (stream.at('(')) {
    const name = createExcerpt(parts.join('.'));
    throw createRefusal(`${name}() is not allowed. Call only built-in functions, with no schema.`);
  }
  // The table is read through a CTE, which has no schema.
  if (parts.length === 3) {
    const table = quoteIdentifier(parts[1] as string, stream.dialect);
    replace(stream.tokens, { start, end: start + 3 }, table);
  }
  const name = parts.at(-1) as string;
  const column: Column = { kind: 'column', table: parts.at(-2), name, start, end: stream.position };
  stream.analysis.columns.push(column);
  return column;
}

function parseCase(stream: TokenStream): Expression {
  const start = stream.position;
  stream.expect('case');
  const operands = stream.at('when') ? [] : [parseExpression(stream)];
  while (stream.take('when')) {
    operands.push(parseExpression(stream));
    stream.expect('then');
    operands.push(parseExpression(stream));
  }
  if (stream.take('else')) operands.push(parseExpression(stream));
  stream.expect('end');
  return stream.operation('case', start, operands);
}

function parseMysqlInterval(stream: TokenStream): Expression {
  const start = stream.position;
  stream.expect('interval');
  const amount = parseExpression(stream);
  // With a list and no unit, it is the function INTERVAL(n, bound, …).
  if (amount.kind === 'operation' && amount.name === 'row') return { ...amount, start };
  if (!intervalUnits.has(stream.peek().key)) stream.fail('a unit, as in INTERVAL 7 DAY,');
  stream.next();
  return stream.operation('interval', start, [amount]);
}

function parseArray(stream: TokenStream): Expression {
  const start = stream.position;
  stream.take('array');
  if (stream.at('(')) return stream.operation('array', start, [parseSubquery(stream)]);
  stream.expect('[');
  const parseItem = (): Expression => stream.nested(stream.at('[') ? parseArray : parseExpression);
  const items = stream.at(']') ? [] : stream.list(parseItem);
  stream.expect(']');
  return stream.operation('array', start, items);
}

function atTypedLiteral(stream: TokenStream): boolean {
  const { key } = stream.peek();
  const beforeString = stream.peek(1).kind === 'string';
  if (!stream.grammar.hasTypeNameLiterals) return beforeString && mysqlLiteralPrefix.test(key);
  return (
    isTypeName(key) &&
    (beforeString || (stream.peek(3).key === 'zone' && stream.peek(1).key !== 'at'))
  );
}

/** `DATE '2026-08-01'`, `N'text'`, or PostgreSQL's `INTERVAL '7' DAY`. */
function parseTypedLiteral(stream: TokenStream): Expression {
  const start = stream.position;
  const type = stream.grammar.hasTypeNameLiterals ? parseType(stream) : stream.next().key;
  if (stream.peek().kind !== 'string') stream.fail('a quoted string');
  const value = parseLiteral(stream);
  if (type === 'interval' && intervalUnits.has(stream.peek().key)) stream.next();
  return stream.operation(`cast to ${type}`, start, [value]);
}
