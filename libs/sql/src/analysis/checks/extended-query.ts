import type { Expression, Select } from '../../parser/syntax.ts';
import { containsAggregate } from '../lineage/classify-expression.ts';
import {
  type BoundQuery,
  getOnlySelect,
  type StoredColumn,
  type TokenEdits,
} from './bound-query.ts';
import { inferType, isDate } from './value-types.ts';

/** The query with extra rows and columns, from which annotations come without a second execution. */
export interface ExtendedQuery {
  sql: string;
  extraColumnCount: number;
  /** Whether the last column is each group's latest date. */
  hasLatestDate: boolean;
  lookahead: LimitLookahead | undefined;
}

/** A higher LIMIT, which shows the rows that tie with the last one. */
export interface LimitLookahead {
  /** The query's own limit. */
  rowCount: number;
  extraRowCount: number;
  /** A negative `columnIndex` counts from the last column. */
  sortKeys: { columnIndex: number; excerpt: string; isAggregate: boolean }[];
  /** By column index, for the outputs that show a stored column. */
  storedColumns: (StoredColumn | undefined)[];
}

const maxExtraRowCount = 10;

export function extendQuery(query: BoundQuery, maxRows: number): ExtendedQuery | undefined {
  const select = getOnlySelect(query.root);
  if (!select?.from) return undefined;
  const { start, end } = query.root.limit;
  const hasLimit = end > start;
  const appended: Expression[] = [];
  const lookahead = planLookahead(query, select, maxRows, appended);
  const date = hasLimit ? undefined : findBucketedDate(query, select);
  if (!lookahead && !date) return undefined;
  const columns = date ? [`MAX(${query.toSql(date)})`] : appended.map((it) => query.toSql(it));
  const list = columns.map((column, index) => `, ${column} AS tallybus_extra_${index}`).join('');
  const edits: TokenEdits = new Map([[select.from.start - 1, `${list} FROM`]]);
  const limit = lookahead ? ` LIMIT ${lookahead.rowCount + lookahead.extraRowCount}` : '';
  return {
    sql: query.toSql({ start: 0, end: start }, edits) + limit,
    extraColumnCount: columns.length,
    hasLatestDate: date !== undefined,
    lookahead,
  };
}

/** The date column that a grouping key such as `DATE_FORMAT(sold_at, '%Y-%m')` is computed from. */
function findBucketedDate(query: BoundQuery, select: Select): Expression | undefined {
  const scope = query.scopes.get(select);
  if (!scope || select.isDistinct) return undefined;
  return query
    .listGroups(scope)
    .flatMap((key) => (key.kind === 'operation' ? query.listColumns(key) : []))
    .find((column) => query.getScope(column) === scope && isDate(inferType(query, column)));
}

/** Adds to `appended` the sort keys that are no output. */
function planLookahead(
  query: BoundQuery,
  select: Select,
  maxRows: number,
  appended: Expression[],
): LimitLookahead | undefined {
  const { orderBy, limit } = query.root;
  const { rowCount = 0 } = limit;
  const extraRowCount = Math.min(maxExtraRowCount, maxRows - rowCount);
  if (orderBy.length === 0 || !(rowCount > 0 && extraRowCount > 0)) return undefined;
  if (limit.hasOffset || query.getKey(limit.end - 1) === 'ties') return undefined;
  const hasStar = select.outputs.some((it) => it.kind === 'column' && it.name === '*');
  const aliases = new Set(select.outputAliases.values().map((alias) => alias.toLowerCase()));
  const keys = orderBy.map((key) => {
    const index = query.findOutputIndex(select, key);
    const node = select.outputs[index] ?? key;
    return { key, node, index: hasStar && key.kind !== 'literal' ? -1 : index };
  });
  const missing = keys.filter(({ index }) => index < 0);
  const isAlias = ({ table, name }: { table?: string; name: string }): boolean =>
    !table && aliases.has(name.toLowerCase());
  const namesAlias = missing.some(
    ({ key, node }) => key === node && query.listColumns(key).some(isAlias),
  );
  if (namesAlias || (select.isDistinct && missing.length > 0)) return undefined;
  appended.push(...missing.map(({ node }) => node));
  return {
    rowCount,
    extraRowCount,
    sortKeys: keys.map((it) => ({
      columnIndex: it.index < 0 ? missing.indexOf(it) - missing.length : it.index,
      excerpt: query.toExcerpt(it.key.kind === 'literal' ? it.node : it.key),
      isAggregate: containsAggregate(it.node),
    })),
    storedColumns: hasStar ? [] : select.outputs.map((output) => query.resolveStored(output)),
  };
}
