import type { Cell } from '@tallybus/contracts/report-data';
import type { Column, Expression, Operation } from '../../parser/syntax.ts';
import { getValueOperands, skipParentheses } from '../lineage/classify-expression.ts';
import type { BoundSource } from '../lineage/relation.ts';
import type { BoundQuery, SelectScope, TokenEdits } from './bound-query.ts';
import { proveDependency } from './dependencies.ts';
import { addCtes, buildGroupBy, buildRowsSql, listPartitionKeys } from './probe-sql.ts';
import { createPass, type Suspect } from './suspect.ts';

/** What identifies the rows that an aggregate's values come from. */
interface RowIdentity {
  keys: string[];
  tableNames: string[];
  /** The result of `proveDependency` for every join on the way. */
  keyProbes: string[] | undefined;
  hasJoin: boolean;
}

const advice = 'Aggregate before joining, or replace the join with EXISTS.';

/** SUM, AVG and COUNT over rows that a join repeats within one group. */
export function findFanOuts(query: BoundQuery, scope: SelectScope): Suspect[] {
  return scope.operations.flatMap(({ node }) => {
    if (!['sum', 'avg', 'count'].includes(node.name)) return [];
    if (isDistinctAggregate(query, node)) return [];
    const [argument] = node.operands;
    const columns =
      argument && !isCountOfRows(query, node) ? listValueColumns(query, argument) : [];
    if (columns.length > 0) return checkValues(query, scope, node, columns);
    return node.name === 'avg' ? [] : checkRowCount(query, scope, node);
  });
}

export function isDistinctAggregate(query: BoundQuery, node: Operation): boolean {
  return query.getKey(skipParentheses(node, query.tokens) + 2) === 'distinct';
}

export function isCountOfRows(query: BoundQuery, node: Operation): boolean {
  const isStar = query.getKey(skipParentheses(node, query.tokens) + 2) === '*';
  return node.name === 'count' && (isStar || node.operands[0]?.kind === 'literal');
}

/** Without the columns of conditions: `CASE WHEN line.kind = 1 THEN o.fee END` has the grain of `o`. */
function listValueColumns(query: BoundQuery, node: Expression): Column[] {
  if (node.kind !== 'operation') return node.kind === 'column' ? [node] : [];
  if (node.query)
    return query
      .listColumns(node)
      .filter((it) =>
        query.getScope(node)?.sources.some((source) => source === query.resolveSource(it)),
      );
  if (/^([<>=!]+|in|is|like|between)$/.test(node.name)) return [];
  return getValueOperands(node, query.tokens).flatMap((it) => listValueColumns(query, it));
}

function checkValues(
  query: BoundQuery,
  scope: SelectScope,
  node: Operation,
  columns: Column[],
): Suspect[] {
  const edits: TokenEdits = new Map();
  const partitionKeys = listPartitionKeys(query, scope);
  const identity = traceIdentity(query, scope, columns, partitionKeys, edits);
  if (!identity?.hasJoin) return [];
  if (identity.keyProbes?.length === 0) return [createPass('join_fan_out')];
  const argument = node.operands[0] as Expression;
  const value = query.toSql(argument);
  const conditions = [
    `(${value}) IS NOT NULL`,
    columns.map((it) => `${query.toSql(it)} IS NOT NULL`).join(' OR '),
  ];
  if (node.name === 'sum' && argument.kind === 'operation' && /^(case|if)$/.test(argument.name)) {
    conditions.push(`(${value}) <> 0`);
  }
  // The second operand is the condition of FILTER.
  if (node.operands[1]) conditions.push(query.toSql(node.operands[1]));
  const confirmations = [buildRepeatProbe(query, scope, identity.keys, edits, conditions)];
  const targets = query.listSources(argument).filter((source) => scope.sources.includes(source));
  const isGroupedByOrigin = (): boolean =>
    partitionKeys.some((key) =>
      query.listSources(key).some((source) => targets.includes(source)),
    ) || proveDependency(query, scope, { origins: [], keys: partitionKeys, targets })?.length === 0;
  // With one value in each group, an average is unaffected, and a count means the joined rows.
  if (node.name === 'avg' || (node.name === 'count' && isGroupedByOrigin())) {
    const groupBy = buildGroupBy(partitionKeys.map((key) => query.toSql(key)));
    const body = `SELECT 1 ${buildRowsSql(query, scope)}${groupBy} HAVING COUNT(DISTINCT ${value}) > 1 LIMIT 1`;
    confirmations.push(addCtes(query, scope, body));
  }
  return [
    {
      kind: 'rows',
      code: 'join_fan_out',
      refutations: identity.keyProbes && [identity.keyProbes],
      confirmations,
      describe: (row) =>
        describeRepeats(query.toExcerpt(node), identity.tableNames.join(' and '), row),
    },
  ];
}

/** COUNT(*) names no table, so it is a fault only if the table that it means is evident, or none fits. */
function checkRowCount(query: BoundQuery, scope: SelectScope, node: Operation): Suspect[] {
  const { sources } = scope;
  if (sources.length < 2 || sources.some(({ source }) => !source.alias)) return [];
  const keys = listPartitionKeys(query, scope);
  const subject = findCountedSource(query, scope, node);
  const candidates = subject ? [subject] : sources;
  const refutations = candidates
    .map((origin) => proveDependency(query, scope, { origins: [origin], keys, targets: sources }))
    .filter((probes) => probes !== undefined)
    .sort((left, right) => left.length - right.length);
  if (refutations[0]?.length === 0) return [createPass('join_fan_out')];
  const confirmations = candidates.map((origin) => {
    const edits: TokenEdits = new Map();
    const rowKeys = identifyRows(query, origin, edits);
    return buildRepeatProbe(query, scope, rowKeys, edits, [`${rowKeys[0]} IS NOT NULL`]);
  });
  const name = query.getSourceName(candidates[0] as BoundSource);
  const describe = (row: Cell[]): string => describeRepeats(query.toExcerpt(node), name, row);
  return [{ kind: 'rows', code: 'join_fan_out', refutations, confirmations, describe }];
}

/** The table that the count's alias names, or the first table if nothing but the join uses any. */
function findCountedSource(
  query: BoundQuery,
  { select, sources }: SelectScope,
  node: Operation,
): BoundSource | undefined {
  const toStem = (name: string): string =>
    name
      .toLowerCase()
      .replace(/_/g, '')
      .replace(/(ies|y|s)$/, '');
  const alias = select.outputAliases.get(node) ?? '';
  const noun = toStem(alias.replace(/^(n_|num(ber)?_?(of)?|total|count)|(count|cnt|total)$/gi, ''));
  const named = sources.filter((source) => toStem(query.getSourceName(source)) === noun);
  if (named.length === 1) return named[0];
  const isBare =
    !select.where &&
    select.groups.length === 0 &&
    node.name === 'count' &&
    select.outputs.every((it) => query.listColumns(it).length === 0);
  return isBare && select.joins.every(({ on }) => on?.kind !== 'operation' || on.name === '=')
    ? sources[0]
    : undefined;
}

/** Follows `columns` into CTEs and subqueries, and adds to `edits` what exposes their rows' keys. */
function traceIdentity(
  query: BoundQuery,
  scope: SelectScope,
  columns: Column[],
  keys: Expression[],
  edits: TokenEdits,
): RowIdentity | undefined {
  const { sources } = scope;
  const columnsBySource = Map.groupBy(columns, (column) => query.resolveSource(column));
  const origins = sources.filter((source) => columnsBySource.has(source) && source.source.alias);
  if (origins.length === 0 || origins.length < columnsBySource.size) return undefined;
  // A row of totals that is joined to every row is a constant.
  if (origins.every(({ relation }) => relation.uniqueKey?.length === 0)) return undefined;
  const identity: RowIdentity = {
    keys: [],
    tableNames: [],
    keyProbes: proveDependency(query, scope, { origins, keys, targets: sources }),
    hasJoin: sources.length > 1,
  };
  for (const origin of origins) {
    const inner = traceInnerIdentity(query, origin, columnsBySource.get(origin) ?? [], keys, edits);
    identity.keys.push(...(inner?.keys ?? identifyRows(query, origin, edits)));
    identity.tableNames.push(...(inner?.tableNames ?? [query.getSourceName(origin)]));
    if (!inner) continue;
    identity.hasJoin ||= inner.hasJoin;
    identity.keyProbes = identity.keyProbes && inner.keyProbes?.concat(identity.keyProbes);
  }
  return identity;
}

function traceInnerIdentity(
  query: BoundQuery,
  origin: BoundSource,
  columns: Column[],
  keys: Expression[],
  edits: TokenEdits,
): RowIdentity | undefined {
  const inner = query.getInnerScope(origin);
  const from = inner?.select.from;
  if (!inner || !from || inner.isAggregated || inner.select.isDistinct) return undefined;
  if (query.hasColumnAliases(origin) || edits.has(from.start - 1)) return undefined;
  const definitions = columns.map((column) => query.getDefinition(column));
  const isWindowed = ({ start, end }: Expression): boolean =>
    query.tokens.slice(start, end).some(({ key }) => key === 'over');
  if (definitions.some((definition) => !definition || isWindowed(definition))) return undefined;
  const innerColumns = [...new Set(definitions)].flatMap((it) =>
    it ? listValueColumns(query, it) : [],
  );
  const innerKeys = keys.flatMap(
    (key) =>
      (key.kind === 'column' && query.resolveSource(key) === origin && query.getDefinition(key)) ||
      [],
  );
  const identity = traceIdentity(query, inner, innerColumns, innerKeys, edits);
  if (!identity) return undefined;
  const names = identity.keys.map((_, index) => `tallybus_key_${from.start}_${index}`);
  edits.set(
    from.start - 1,
    `${identity.keys.map((key, index) => `, ${key} AS ${names[index]}`).join('')} FROM`,
  );
  return {
    ...identity,
    keys: names.map((name) => query.quoteName(origin.source.alias ?? '', name)),
  };
}

/** The primary key, or else a row number that `edits` adds to the source. */
function identifyRows(query: BoundQuery, origin: BoundSource, edits: TokenEdits): string[] {
  const { alias = '', start, end } = origin.source;
  const primaryKey = query.getTable(origin)?.primaryKey;
  if (primaryKey?.length) return primaryKey.map((name) => query.quoteName(alias, name));
  const [quoted, name] = [query.quoteName(alias), `tallybus_row_${start}`];
  const getText = (index: number): string => edits.get(index) ?? query.tokens[index]?.text ?? '';
  edits.set(start, `(SELECT ${quoted}.*, ROW_NUMBER() OVER () AS ${name} FROM ${getText(start)}`);
  edits.set(end - 1, `${getText(end - 1)}) ${quoted}`);
  return [`${quoted}.${name}`];
}

/** Returns the number of joined rows and of distinct rows, or no row if they are equal. */
function buildRepeatProbe(
  query: BoundQuery,
  scope: SelectScope,
  rowKeys: string[],
  edits: TokenEdits,
  conditions: string[],
): string {
  const keys = [...listPartitionKeys(query, scope).map((key) => query.toSql(key)), ...rowKeys];
  const counts = `SELECT COUNT(*) AS n ${buildRowsSql(query, scope, { edits, conditions })}${buildGroupBy(keys)}`;
  return addCtes(
    query,
    scope,
    `SELECT SUM(n), COUNT(*) FROM (${counts}) repeats HAVING MAX(n) > 1`,
    edits,
  );
}

function describeRepeats(aggregate: string, tableName: string, [joined, distinct]: Cell[]): string {
  const ratio = Number(joined) / Number(distinct);
  const average = ratio >= 1.05 ? `, ${Number(ratio.toFixed(1))} times each on average` : '';
  return `${aggregate} counts rows of ${tableName} more than once: a join turns ${distinct} rows into ${joined}${average}. ${advice}`;
}
