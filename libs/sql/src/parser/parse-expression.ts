import { createWordSet } from '../dialects/word-set.ts';
import { parsePrimary } from './parse-primary.ts';
import { atSubquery, parseComparedSubquery } from './parse-query.ts';
import { parseType } from './parse-type.ts';
import type { Expression } from './syntax.ts';
import { checkDepth, type TokenStream } from './token-stream.ts';

const comparisons = createWordSet('= <> != < <= > >= <=>');
const negatable = createWordSet('in between like ilike regexp rlike similar');

export function parseExpression(stream: TokenStream): Expression {
  return parseConnective(stream, 0);
}

function parseConnective(stream: TokenStream, level: number): Expression {
  const keys = stream.grammar.connectives[level];
  if (!keys) return parseNot(stream);
  const first = parseConnective(stream, level + 1);
  if (!keys.includes(stream.peek().key)) return first;
  const operands = [first];
  while (stream.takeOneOf(...keys)) operands.push(parseConnective(stream, level + 1));
  return stream.operation(keys[0] as string, first.start, operands);
}

function parseNot(stream: TokenStream): Expression {
  const start = stream.position;
  if (stream.take('not')) return stream.operation('not', start, [stream.nested(parseNot)]);
  return parseChain(stream, parseArithmetic(stream), parsePredicate);
}

/** Applies suffixes for as long as one follows. Each deepens the tree, so each counts as a level. */
function parseChain(
  stream: TokenStream,
  first: Expression,
  parseSuffix: (stream: TokenStream, left: Expression) => Expression | undefined,
): Expression {
  let left = first;
  for (let depth = stream.depth; ; checkDepth(++depth)) {
    const longer = parseSuffix(stream, left);
    if (!longer) return left;
    left = longer;
  }
}

function parsePredicate(stream: TokenStream, left: Expression): Expression | undefined {
  if (stream.at('not') && negatable.has(stream.peek(1).key)) stream.next();
  const { key } = stream.peek();
  let name = key;
  let right: Expression[] = [];
  if (comparisons.has(key) || stream.at('sounds', 'like') || stream.at('member', 'of')) {
    stream.position += comparisons.has(key) ? 1 : 2;
    right = [parseArithmetic(stream)];
  } else if (stream.take('in')) {
    right = atSubquery(stream)
      ? [parseComparedSubquery(stream)]
      : stream.parenthesized(() => stream.list(parseExpression));
  } else if (stream.take('between')) {
    right = parseRange(stream);
  } else if (negatable.has(key) && (key !== 'similar' || stream.at('similar', 'to'))) {
    stream.position += key === 'similar' ? 2 : 1;
    right = [parseArithmetic(stream)];
    if (stream.take('escape')) right.push(parseArithmetic(stream));
  } else if (stream.take('is')) {
    stream.take('not');
    if (stream.take('distinct', 'from')) right = [parseArithmetic(stream)];
    else stream.expectOneOf('null', 'true', 'false', 'unknown');
  } else if (stream.grammar.hasIsnullOperator && stream.takeOneOf('isnull', 'notnull')) {
    name = 'is';
  } else {
    return undefined;
  }
  return stream.operation(name, left.start, [left, ...right]);
}

function parseRange(stream: TokenStream): Expression[] {
  if (stream.grammar.hasBetweenSymmetric) stream.take('symmetric');
  const low = parseArithmetic(stream);
  stream.expect('and');
  return [low, parseArithmetic(stream)];
}

/** No check depends on precedence below the comparisons, so these operators form one flat list. */
export function parseArithmetic(stream: TokenStream): Expression {
  const operators = stream.grammar.binaryOperators;
  const first = parseUnary(stream);
  if (!operators.has(stream.peek().key)) return first;
  const operands = [first];
  let name = 'plus or minus';
  while (operators.has(stream.peek().key)) {
    const { key } = stream.next();
    if (key !== '+' && key !== '-') name = 'arithmetic';
    operands.push(parseUnary(stream));
  }
  return stream.operation(name, first.start, operands);
}

function parseUnary(stream: TokenStream): Expression {
  const start = stream.position;
  const sign =
    stream.takeOneOf('-', '+', '~', '!') ??
    (stream.grammar.hasBinaryPrefix && stream.takeOneOf('binary'));
  if (!sign) return parseChain(stream, parsePrimary(stream), parsePostfix);
  if (sign === '-' && stream.peek().kind === 'number' && stream.peek(1).key !== '::') {
    return { kind: 'literal', text: `-${stream.next().text}`, start, end: stream.position };
  }
  return stream.operation('unary', start, [stream.nested(parseUnary)]);
}

function parsePostfix(stream: TokenStream, left: Expression): Expression | undefined {
  if (stream.take('collate')) {
    if (stream.peek().kind === 'string') stream.next();
    else stream.label();
    return stream.operation('collate', left.start, [left]);
  }
  if (!stream.grammar.hasPostfixOperators) return undefined;
  if (stream.take('::'))
    return stream.operation(`cast to ${parseType(stream)}`, left.start, [left]);
  if (stream.take('at', 'time', 'zone')) {
    return stream.operation('at time zone', left.start, [left, stream.nested(parseUnary)]);
  }
  if (!stream.take('[')) return undefined;
  const operands = [left];
  if (!stream.at(':')) operands.push(stream.nested(parseExpression));
  if (stream.take(':') && !stream.at(']')) operands.push(stream.nested(parseExpression));
  stream.expect(']');
  return stream.operation('subscript', left.start, operands);
}
