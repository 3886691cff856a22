import { quoteIdentifier } from '../dialects/quoting.ts';
import type { Column } from '../parser/syntax.ts';
import type { TokenStream } from '../parser/token-stream.ts';
import { render, replace, type Token } from '../parser/tokens.ts';
import { isCteReference } from './allowed-tables.ts';
import { planEpochShifts, type ZoneShifts } from './zone-calls.ts';

interface FilterTable {
  name: string;
  columns: readonly { name: string; type: string; hasSessionOffset?: boolean }[];
}

/** What a row filter needs on a server whose sessions have a fixed offset. */
export interface FilterTimeContext {
  /** The table that is filtered. */
  table: string;
  findTable(name: string): FilterTable | undefined;
  shifts: ZoneShifts;
}

/** The token index of a SELECT, and the SELECT that contains it. */
interface SelectScope {
  start: number;
  outer: SelectScope | undefined;
}

/**
 * A row filter reads the stored tables, not their converted CTEs. This gives its TIMESTAMP columns,
 * FROM_UNIXTIME and UNIX_TIMESTAMP the offset of each value's date. Call it after values are bound.
 */
export function convertFilterTimes(stream: TokenStream, context: FilterTimeContext): void {
  const { tokens, analysis } = stream;
  const shiftEpochCalls = planEpochShifts({ tokens, analysis, read: new Map() }, context.shifts);
  const scopes = listScopes(tokens);
  for (const reference of analysis.columns) {
    const column = resolveColumn(reference, scopes[reference.start], stream, scopes, context);
    if (!column?.type.startsWith('timestamp') || column.hasSessionOffset) continue;
    const isOutput = analysis.bareOutputs.includes(reference);
    const alias = isOutput ? ` AS ${quoteIdentifier(reference.name, 'mysql')}` : '';
    replace(tokens, reference, context.shifts.fromSession(render(tokens, reference)) + alias);
  }
  shiftEpochCalls();
}

/** The innermost SELECT of each token. */
function listScopes(tokens: Token[]): (SelectScope | undefined)[] {
  const enclosing: (SelectScope | undefined)[] = [];
  let scope: SelectScope | undefined;
  return tokens.map(({ key }, start) => {
    if (key === '(') enclosing.push(scope);
    else if (key === ')') scope = enclosing.pop();
    else if (key === 'select') scope = { start, outer: enclosing.at(-1) };
    return scope;
  });
}

/** The stored column for a name. Undefined if a derived table or CTE, already converted, may have it. */
function resolveColumn(
  reference: Column,
  scope: SelectScope | undefined,
  stream: TokenStream,
  scopes: (SelectScope | undefined)[],
  context: FilterTimeContext,
): FilterTable['columns'][number] | undefined {
  const findColumn = (table: string): FilterTable['columns'][number] | undefined =>
    context.findTable(table)?.columns.find(({ name }) => isSameName(name, reference.name));
  if (!scope) return findColumn(context.table);
  const select = stream.analysis.selects.find(({ outputs, sources }) =>
    [...outputs, ...sources.flatMap(({ table }) => table ?? [])].some(
      ({ start }) => scopes[start] === scope,
    ),
  );
  const sources = (select?.sources ?? []).filter(
    ({ alias = '' }) => reference.table === undefined || isSameName(alias, reference.table),
  );
  const stored = sources.flatMap(({ table }) =>
    table && !isCteReference(table, stream.dialect) ? [table.name] : [],
  );
  const column = stored.map(findColumn).find(Boolean);
  if (column || stored.length < sources.length) return column;
  return resolveColumn(reference, scope.outer, stream, scopes, context);
}

function isSameName(first: string, second: string): boolean {
  return first.toLowerCase() === second.toLowerCase();
}
