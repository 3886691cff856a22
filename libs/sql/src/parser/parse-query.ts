import { dialects } from '../dialects/registry.ts';
import { createWordSet } from '../dialects/word-set.ts';
import { parseExpression } from './parse-expression.ts';
import { parseFrom } from './parse-from.ts';
import { parseOrderBy, parseWindow } from './parse-window.ts';
import type { Expression, Limit, Operation, Query, Scope, Select } from './syntax.ts';
import type { TokenStream } from './token-stream.ts';

const queryTails = createWordSet('union intersect except order limit offset fetch )');

/** Whether a parenthesis opens a query, as in `((SELECT 1) UNION …)` but not `((SELECT 1) + 1)`. */
export function atSubquery(stream: TokenStream, ahead = 0): boolean {
  if (stream.peek(ahead).key !== '(') return false;
  const { key } = stream.peek(ahead + 1);
  if (key === 'select' || key === 'with' || key === 'values') return true;
  return (
    key === '(' && queryTails.has(stream.afterGroup(ahead + 1).key) && atSubquery(stream, ahead + 1)
  );
}

export function parseSubquery(stream: TokenStream): Operation {
  const start = stream.position;
  const query = stream.parenthesized(parseQuery);
  return { ...stream.operation('subquery', start), query };
}

export function parseComparedSubquery(stream: TokenStream): Expression {
  const subquery = parseSubquery(stream);
  stream.analysis.comparedSubqueries.push(subquery);
  return subquery;
}

export function parseQuery(stream: TokenStream): Query {
  const start = stream.position;
  const outerScope = stream.scope;
  if (stream.take('with')) parseCtes(stream);
  const terms = [parseTerm(stream)];
  while (stream.takeOneOf('union', 'intersect', 'except')) {
    stream.takeOneOf('all', 'distinct');
    terms.push(parseTerm(stream));
  }
  const orderBy = parseOrderBy(stream);
  stream.analysis.sortKeys.push(...orderBy);
  const limit = parseLimit(stream);
  stream.scope = outerScope;
  const query = { terms, orderBy, limit, start, end: stream.position };
  stream.analysis.queries.push(query);
  return query;
}

function parseCtes(stream: TokenStream): void {
  const isRecursive = stream.take('recursive');
  const scope: Scope = { names: new Map(), start: stream.position, outer: stream.scope };
  stream.scope = scope;
  stream.list(() => {
    const start = stream.position;
    const name = stream.name();
    const columnAliases = stream.at('(') ? stream.nameList() : [];
    stream.expect('as');
    if (!stream.take('not', 'materialized')) stream.take('materialized');
    const { query } = parseSubquery(stream);
    stream.analysis.cteNames.push(name);
    const key = dialects[stream.dialect].hasCaseSensitiveNames ? name : name.toLowerCase();
    scope.names.set(key, isRecursive ? 0 : stream.position);
    scope.ctes ??= new Map();
    scope.ctes.set(key, { query, columnAliases, start, end: stream.position });
  });
}

function parseTerm(stream: TokenStream): Select | Query | undefined {
  if (stream.at('(')) return parseSubquery(stream).query;
  if (!stream.take('values')) return parseSelect(stream);
  stream.list(parseExpression);
  return undefined;
}

function parseSelect(stream: TokenStream): Select {
  const start = stream.position;
  stream.expect('select');
  const select: Select = {
    start,
    end: start,
    scope: stream.scope,
    depth: stream.depth,
    isDistinct: stream.takeOneOf('all', 'distinct', 'distinctrow')?.startsWith('distinct') ?? false,
    outputs: [],
    outputAliases: new Map(),
    sources: [],
    joins: [],
    where: undefined,
    groups: [],
    having: undefined,
  };
  stream.analysis.selects.push(select);
  if (select.isDistinct && stream.take('on'))
    stream.analysis.sortKeys.push(parseExpression(stream));
  if (stream.grammar.hasSelectModifiers) stream.takeOneOf('straight_join', 'sql_no_cache');
  select.outputs = stream.list(() => parseOutput(stream, select));
  if (stream.take('from')) parseFrom(stream, select);
  if (stream.take('where')) select.where = parseExpression(stream);
  if (stream.take('group', 'by')) select.groups = stream.list(parseGroup);
  select.hasRollup = stream.take('with', 'rollup');
  if (stream.take('having')) select.having = parseExpression(stream);
  if (stream.take('window')) stream.list(parseNamedWindow);
  select.end = stream.position;
  return select;
}

function parseOutput(stream: TokenStream, { outputAliases }: Select): Expression {
  const start = stream.position;
  if (stream.take('*')) {
    const star = { kind: 'column', table: undefined, name: '*', start, end: start + 1 } as const;
    stream.analysis.columns.push(star);
    return star;
  }
  const { bareOutputs } = stream.analysis;
  const earlier = bareOutputs.length;
  const output = parseExpression(stream);
  // The text of a subquery here becomes this output's name, so it must stay as it is.
  bareOutputs.length = earlier;
  const hasAs = stream.take('as');
  if (stream.grammar.allowsStringAliases && stream.peek().kind === 'string') {
    outputAliases.set(output, stream.next().text.slice(1, -1));
  } else if (hasAs && stream.grammar.allowsReservedAliases)
    outputAliases.set(output, stream.label());
  else if (hasAs || stream.atName()) outputAliases.set(output, stream.name());
  else if (output.kind !== 'column') stream.analysis.unnamedExpressions.push(output);
  else if (output.name !== '*') bareOutputs.push(output);
  return output;
}

function parseGroup(stream: TokenStream): Expression {
  const start = stream.position;
  if (stream.take('(', ')')) return stream.operation('grouping sets', start);
  if (stream.take('grouping', 'sets')) {
    const sets = stream.parenthesized(() => stream.list(parseGroup));
    return stream.operation('grouping sets', start, sets);
  }
  const group = parseExpression(stream);
  stream.takeOneOf('asc', 'desc');
  return group;
}

function parseNamedWindow(stream: TokenStream): void {
  stream.name();
  stream.expect('as');
  parseWindow(stream);
}

export function parseLimit(stream: TokenStream): Limit {
  const start = stream.position;
  const offsets: number[] = [];
  let rowCount: number | undefined;
  if (stream.take('limit') && !stream.take('all')) {
    // MySQL's `LIMIT offset, row_count`.
    offsets.push(...stream.list(parseCount));
    rowCount = offsets.pop();
  }
  if (stream.take('offset')) {
    offsets.push(parseCount(stream));
    stream.takeOneOf('row', 'rows');
    if (stream.take('limit')) rowCount = parseCount(stream);
  }
  if (stream.take('fetch')) {
    stream.expectOneOf('first', 'next');
    rowCount = stream.peek().kind === 'number' ? Number(stream.next().text) : 1;
    stream.expectOneOf('row', 'rows');
    if (!stream.take('with', 'ties')) stream.expect('only');
  }
  const hasOffset = offsets.some((offset) => offset !== 0);
  return { rowCount, hasOffset, start, end: stream.position };
}

function parseCount(stream: TokenStream): number {
  const count = parseExpression(stream);
  return count.kind === 'literal' ? Number(count.text) : Number.NaN;
}
