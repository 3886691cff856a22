import { type Expression, getConjuncts } from '../../parser/syntax.ts';
import type { BoundQuery, SelectScope, StoredColumn, TokenEdits } from './bound-query.ts';

interface RowsOptions {
  edits?: TokenEdits;
  /** Conditions to add. */
  conditions?: string[];
  /** Which conjuncts of WHERE to keep. */
  keepsConjunct?(conjunct: Expression): boolean;
  /** In place of the FROM clause. */
  from?: string;
}

/** The FROM and WHERE clauses of `scope`, without the conditions on an outer query's row. */
export function buildRowsSql(
  query: BoundQuery,
  scope: SelectScope,
  options: RowsOptions = {},
): string {
  const { select } = scope;
  const { edits, conditions = [], keepsConjunct = () => true } = options;
  const from = options.from ?? (select.from && query.toSql(select.from, edits));
  const kept = getConjuncts(select.where)
    .filter((conjunct) => keepsConjunct(conjunct) && !query.isCorrelated(conjunct, scope))
    .map((conjunct) => query.toSql(conjunct));
  const where = [...kept, ...conditions].map((condition) => `(${condition})`).join(' AND ');
  return `${from ? `FROM ${from}` : ''}${where && ` WHERE ${where}`}`;
}

/** The keys that divide the rows of `scope`: its groups, and its columns that an outer row fixes. */
export function listPartitionKeys(query: BoundQuery, scope: SelectScope): Expression[] {
  const isLocal = (node: Expression): boolean => !query.isCorrelated(node, scope);
  const correlated = getConjuncts(scope.select.where).flatMap((conjunct) =>
    conjunct.kind === 'operation' && conjunct.name === '=' && !isLocal(conjunct)
      ? conjunct.operands
      : [],
  );
  return [...query.listGroups(scope), ...correlated].filter(
    (key) => key.kind !== 'literal' && isLocal(key),
  );
}

export function buildGroupBy(keys: string[]): string {
  return keys.length > 0 ? ` GROUP BY ${keys.join(', ')}` : '';
}

/** Prefixes `body` with the CTEs that `scope` can read, and then with `extraCte`. */
export function addCtes(
  query: BoundQuery,
  { select }: SelectScope,
  body: string,
  edits?: TokenEdits,
  extraCte?: string,
): string {
  const definitions = extraCte ? [extraCte] : [];
  let isRecursive = false;
  for (let scope = select.scope; scope; scope = scope.outer) {
    const hasRecursion = query.getKey(scope.start - 1) === 'recursive';
    const visible = [...(scope.ctes?.values() ?? [])].filter(
      ({ end }) => hasRecursion || end <= select.start,
    );
    definitions.unshift(...visible.map((cte) => query.toSql(cte, edits)));
    isRecursive ||= hasRecursion;
  }
  if (definitions.length === 0) return body;
  return `WITH ${isRecursive ? 'RECURSIVE ' : ''}${definitions.join(', ')} ${body}`;
}

export function buildExistenceProbe(
  query: BoundQuery,
  { table }: StoredColumn,
  condition: string,
): string {
  return `SELECT 1 FROM ${query.quoteName(table.name)} WHERE ${condition} LIMIT 1`;
}

export function formatColumn({ table, column }: StoredColumn): string {
  return `${table.name}.${column.name}`;
}
