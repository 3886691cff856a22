import { parseArithmetic, parseExpression } from './parse-expression.ts';
import type { Expression } from './syntax.ts';
import type { TokenStream } from './token-stream.ts';

const frameUnits = ['rows', 'range', 'groups'];

export function parseOrderBy(stream: TokenStream): Expression[] {
  if (!stream.take('order', 'by')) return [];
  return stream.list(() => {
    const key = parseExpression(stream);
    stream.analysis.orderKeys.push(key);
    stream.takeOneOf('asc', 'desc');
    if (stream.take('nulls')) stream.expectOneOf('first', 'last');
    return key;
  });
}

export function parseWindow(stream: TokenStream): void {
  const { sortKeys } = stream.analysis;
  stream.parenthesized(() => {
    const extendsWindow = !stream.at('partition') && !frameUnits.includes(stream.peek().key);
    if (extendsWindow && stream.atName()) stream.name();
    if (stream.take('partition', 'by')) sortKeys.push(...stream.list(parseExpression));
    sortKeys.push(...parseOrderBy(stream));
    if (stream.takeOneOf(...frameUnits)) parseFrame(stream);
  });
}

function parseFrame(stream: TokenStream): void {
  if (stream.take('between')) {
    parseFrameBound(stream);
    stream.expect('and');
  }
  parseFrameBound(stream);
  if (stream.take('exclude') && !stream.take('current', 'row') && !stream.take('no', 'others')) {
    stream.expectOneOf('group', 'ties');
  }
}

function parseFrameBound(stream: TokenStream): void {
  if (stream.take('current', 'row')) return;
  if (!stream.take('unbounded')) parseArithmetic(stream);
  stream.expectOneOf('preceding', 'following');
}
