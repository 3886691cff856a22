import { limits } from './limits.ts';
import { parseCall } from './parse-call.ts';
import { parseExpression } from './parse-expression.ts';
import { atSubquery, parseSubquery } from './parse-query.ts';
import { parseType } from './parse-type.ts';
import { createExcerpt, createRefusal } from './refusal.ts';
import type { FromItem, Join, Select, TableName } from './syntax.ts';
import type { TokenStream } from './token-stream.ts';
import { replace } from './tokens.ts';

export function parseFrom(stream: TokenStream, select: Select): void {
  if (stream.grammar.hasDualTable && stream.take('dual')) return;
  const start = stream.position;
  stream.list(() => parseJoins(stream, select));
  select.from = { start, end: stream.position };
}

function parseJoins(stream: TokenStream, select: Select): void {
  const first = select.sources.length;
  parseFactor(stream, select);
  for (;;) {
    const isNatural = stream.take('natural');
    const type = parseJoinType(stream);
    if (!type) return;
    const right = select.sources.length;
    parseFactor(stream, select);
    const on = stream.take('on') ? parseExpression(stream) : undefined;
    const isUsing = !on && stream.take('using');
    const usingColumns = isUsing ? stream.nameList() : undefined;
    const end = select.sources.length;
    const mergesColumns = isNatural || isUsing;
    select.joins.push({ type, first, right, end, on, mergesColumns, usingColumns });
  }
}

function parseJoinType(stream: TokenStream): Join['type'] | undefined {
  if (stream.take('join') || stream.take('inner', 'join') || stream.take('cross', 'join')) {
    return 'inner';
  }
  if (stream.grammar.hasStraightJoin && stream.take('straight_join')) return 'inner';
  const side = stream.takeOneOf('left', 'right', 'full') as Join['type'] | undefined;
  if (side === 'full' && !stream.grammar.hasFullJoin) {
    throw createRefusal(
      'This database has no FULL JOIN. Use a LEFT JOIN, UNION ALL the unmatched rows.',
    );
  }
  if (side && !stream.take('outer', 'join')) stream.expect('join');
  return side;
}

function parseFactor(stream: TokenStream, select: Select): void {
  if (select.sources.length >= limits.joined) {
    throw createRefusal(`One SELECT joins more than ${limits.joined} tables. Split it.`);
  }
  const start = stream.position;
  stream.take('lateral');
  if (atSubquery(stream)) {
    const { query } = parseSubquery(stream);
    const { alias, columns } = parseAlias(stream);
    select.sources.push({
      alias,
      table: undefined,
      query,
      columnAliases: columns,
      start,
      end: stream.position,
    });
  } else if (stream.at('(')) {
    stream.parenthesized(() => stream.list(() => parseJoins(stream, select)));
  } else {
    const item = stream.peek(1).key === '(' ? parseFunction(stream) : parseTable(stream);
    select.sources.push({ ...item, start, end: stream.position });
  }
}

function parseTable(stream: TokenStream): Pick<FromItem, 'alias' | 'table'> {
  const start = stream.position;
  const first = stream.name();
  const second = stream.take('.') ? stream.label() : undefined;
  const end = stream.position;
  const { alias, columns } = parseAlias(stream);
  const table: TableName = {
    schema: second === undefined ? undefined : first,
    name: second ?? first,
    hasAlias: alias !== undefined,
    scope: stream.scope,
    start,
    end,
  };
  stream.analysis.tables.push(table);
  if (stream.grammar.hasIndexHints) eraseIndexHints(stream);
  return { alias: alias ?? table.name, table: columns.length > 0 ? undefined : table };
}

function parseAlias(stream: TokenStream): { alias: string | undefined; columns: string[] } {
  // MySQL would parse FULL as an alias and run an inner join, which gives wrong rows silently.
  const atClause = stream.at('full', 'join') || stream.at('full', 'outer') || stream.at('offset');
  if (!stream.take('as') && (atClause || !stream.atName()))
    return { alias: undefined, columns: [] };
  return { alias: stream.name(), columns: stream.at('(') ? stream.nameList() : [] };
}

/** A hint cannot change the rows, and a CTE has no indexes to name. */
function eraseIndexHints(stream: TokenStream): void {
  const start = stream.position;
  while (stream.takeOneOf('use', 'force', 'ignore')) {
    stream.expectOneOf('index', 'key');
    if (stream.take('for') && stream.expectOneOf('join', 'order', 'group') !== 'join') {
      stream.expect('by');
    }
    if (!stream.take('(', ')')) stream.nameList();
  }
  if (stream.position > start) replace(stream.tokens, { start, end: stream.position }, '');
}

function parseFunction(stream: TokenStream): Pick<FromItem, 'alias' | 'table'> {
  const { key, text } = stream.peek();
  if (stream.grammar.hasJsonTable && stream.take('json_table')) {
    stream.parenthesized(parseJsonTable);
    return { alias: parseAlias(stream).alias, table: undefined };
  }
  if (!stream.grammar.tableFunctions.has(key)) {
    const instead = stream.grammar.tableFunctionAdvice;
    throw createRefusal(
      `${createExcerpt(text)}() is not allowed in FROM. Use a table, a subquery, ${instead}.`,
    );
  }
  parseCall(stream);
  stream.take('with', 'ordinality');
  const { alias = key, columns } = parseAlias(stream);
  stream.analysis.functionSources.push({ alias, columns: columns.length > 0 ? columns : [alias] });
  return { alias, table: undefined };
}

function parseJsonTable(stream: TokenStream): void {
  parseExpression(stream);
  stream.expect(',');
  parseJsonColumns(stream);
}

function parseJsonColumns(stream: TokenStream): void {
  stream.expectString();
  stream.expect('columns');
  stream.parenthesized(() => stream.list(parseJsonColumn));
}

function parseJsonColumn(stream: TokenStream): void {
  if (stream.take('nested', 'path')) {
    parseJsonColumns(stream);
    return;
  }
  stream.name();
  if (stream.take('for', 'ordinality')) return;
  parseType(stream);
  stream.take('exists');
  stream.expect('path');
  stream.expectString();
  while (stream.at('null') || stream.at('error') || stream.at('default')) {
    if (stream.next().key === 'default') stream.expectString();
    stream.expect('on');
    stream.expectOneOf('empty', 'error');
  }
}
