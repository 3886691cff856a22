import type { Column, FromItem } from '../../parser/syntax.ts';

/** How the values of an expression behave when rows are summed. */
export type ValueKind =
  /** The same in every row. */
  | 'constant'
  /** A stored value or a function of some: SUM() of it is additive, but it may be an id or a price. */
  | 'stored'
  /** A ratio of stored values. It is not additive, but its SUM() is, as after a currency conversion. */
  | 'quotient'
  | 'additive'
  /** An average, a ratio, an extremum, a distinct count, or an aggregate that rows repeat. */
  | 'nonadditive'
  /** The result of a window function, such as a rank or a running total. */
  | 'window';

export interface RelationColumn {
  /** In lower case. */
  name: string | undefined;
  kind: ValueKind;
  /** It is the literal NULL. */
  isNull?: boolean;
  /** In a UNION: it is additive in one branch, which has this unique key, and NULL in the others. */
  branchKey?: readonly string[];
}

/** What is known of the rows of a table, a CTE or a subquery. */
export interface Relation {
  /** Absent if their number is unknown, as after `*` on a table function. */
  columns: RelationColumn[] | undefined;
  /** Column names that identify a row. Empty if there is at most one row. */
  uniqueKey?: readonly string[];
  /** `ranking` keeps the first rows of an order; `threshold` keeps the groups that pass a test. */
  exclusion?: 'ranking' | 'threshold';
}

export interface BoundSource {
  source: FromItem;
  relation: Relation;
  columnsByName: Map<string | undefined, RelationColumn>;
}

export function bindSource(source: FromItem, relation: Relation): BoundSource {
  const columnsByName = new Map(relation.columns?.map((column) => [column.name, column]));
  return { source, relation, columnsByName };
}

export function findSource(sources: BoundSource[], column: Column): BoundSource | undefined {
  const [table, name] = [column.table?.toLowerCase(), column.name.toLowerCase()];
  return sources.find(({ source, columnsByName }) =>
    table === undefined ? columnsByName.has(name) : source.alias?.toLowerCase() === table,
  );
}

export function renameColumns(relation: Relation, aliases: string[] = []): Relation {
  if (aliases.length === 0) return relation;
  const columns = relation.columns?.map(({ name, kind }, index) => ({
    name: aliases[index]?.toLowerCase() ?? name,
    kind,
  }));
  const uniqueKey = relation.uniqueKey?.map(
    (key) => columns?.[relation.columns?.findIndex(({ name }) => name === key) ?? -1]?.name ?? '',
  );
  return { ...relation, columns, uniqueKey };
}
