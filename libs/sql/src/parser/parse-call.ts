import { getFunctionAdvice, isPureFunction } from '../dialects/functions.ts';
import { zoneFunctions } from '../dialects/mysql/functions.ts';
import { parseArithmetic, parseExpression } from './parse-expression.ts';
import { parseLimit } from './parse-query.ts';
import { parseType } from './parse-type.ts';
import { parseOrderBy, parseWindow } from './parse-window.ts';
import { createExcerpt, createRefusal } from './refusal.ts';
import type { Expression } from './syntax.ts';
import type { TokenStream } from './token-stream.ts';

interface Call {
  name: string;
  operands: Expression[];
}

/** The functions whose arguments are not a plain list. */
const specialForms = new Map<string, (stream: TokenStream, name: string) => Call>([
  ['cast', parseCast],
  ['convert', parseCast],
  ['extract', parseExtract],
  ['position', parsePosition],
  ['trim', parseKeywordArguments],
  ['substr', parseKeywordArguments],
  ['substring', parseKeywordArguments],
  ['overlay', parseKeywordArguments],
]);

export function parseCall(stream: TokenStream): Expression {
  const start = stream.position;
  const { key, text } = stream.peek();
  if (!isPureFunction(key, stream.dialect)) {
    if (!stream.atName() && stream.peek(1).gap) stream.fail('a column, a value or a function');
    const advice = getFunctionAdvice(key, stream.dialect);
    throw createRefusal(`The function ${createExcerpt(text)}() is not allowed. ${advice}`);
  }
  stream.next();
  const parseInside = specialForms.get(key) ?? parseArguments;
  const { name, operands } = stream.parenthesized(() => parseInside(stream, key));
  if (zoneFunctions.has(key))
    stream.analysis.zoneCalls.push(stream.operation(key, start, [...operands]));
  if (key === 'match') operands.push(parseAgainst(stream));
  operands.push(...parseAggregateClauses(stream));
  if (!stream.take('over')) return stream.operation(name, start, operands);
  if (stream.at('(')) parseWindow(stream);
  else stream.name();
  return stream.operation('over', start, operands);
}

function parseArguments(stream: TokenStream, name: string): Call {
  if (stream.at(')') || stream.take('*')) return { name, operands: [] };
  stream.takeOneOf('distinct', 'all');
  const operands = [...stream.list(parseArgument), ...parseOrderBy(stream)];
  if (stream.take('separator')) stream.expectString();
  if (name === 'group_concat') parseLimit(stream);
  if (name === 'char' && stream.take('using')) stream.label();
  if (name === 'json_value' && stream.take('returning')) parseType(stream);
  return { name, operands };
}

function parseArgument(stream: TokenStream): Expression {
  if (stream.peek(1).key === '=>') {
    stream.name();
    stream.next();
  }
  return parseExpression(stream);
}

function parseCast(stream: TokenStream, name: string): Call {
  const operands = [parseExpression(stream)];
  if (name === 'convert' && stream.take('using')) {
    stream.label();
    return { name, operands };
  }
  stream.expect(name === 'cast' ? 'as' : ',');
  return { name: `cast to ${parseType(stream)}`, operands };
}

function parseExtract(stream: TokenStream, name: string): Call {
  if (stream.peek().kind === 'string') stream.next();
  else stream.name();
  stream.expect('from');
  return { name, operands: [parseExpression(stream)] };
}

function parsePosition(stream: TokenStream, name: string): Call {
  const needle = parseArithmetic(stream);
  stream.expect('in');
  return { name, operands: [needle, parseExpression(stream)] };
}

/** `TRIM(LEADING '0' FROM code)`, `SUBSTRING(code FROM 2 FOR 3)`, or either with commas. */
function parseKeywordArguments(stream: TokenStream, name: string): Call {
  if (name === 'trim') {
    stream.takeOneOf('leading', 'trailing', 'both');
    stream.take('from');
  }
  const operands = [parseExpression(stream)];
  while (stream.takeOneOf(',', 'from', 'for', 'placing')) operands.push(parseExpression(stream));
  return { name, operands };
}

function parseAgainst(stream: TokenStream): Expression {
  stream.expect('against');
  return stream.parenthesized(() => {
    const search = parseArithmetic(stream);
    if (!stream.take('in', 'boolean', 'mode')) stream.take('in', 'natural', 'language', 'mode');
    return search;
  });
}

function parseAggregateClauses(stream: TokenStream): Expression[] {
  const operands = stream.take('within', 'group') ? stream.parenthesized(parseOrderBy) : [];
  if (stream.at('filter', '(')) {
    stream.next();
    stream.parenthesized(() => {
      stream.expect('where');
      operands.push(parseExpression(stream));
    });
  }
  if (!stream.take('respect', 'nulls')) stream.take('ignore', 'nulls');
  return operands;
}
