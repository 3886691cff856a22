import type { Expression } from '../../parser/syntax.ts';
import {
  type BoundQuery,
  getOnlySelect,
  type OperationNode,
  type SelectScope,
} from './bound-query.ts';
import { addCtes, buildRowsSql } from './probe-sql.ts';
import { createFinding, type Suspect } from './suspect.ts';
import { isNullLiteral } from './value-types.ts';

/** Comparisons that NULL makes unknown for every row. */
export function findNullFaults(query: BoundQuery, scope: SelectScope): Suspect[] {
  return scope.operations.flatMap((operation): Suspect[] => {
    const { node } = operation;
    const [first, second] = node.operands;
    const excluded = getExcludedSubquery(query, operation);
    if (excluded) return checkSubquery(query, scope, excluded, query.toExcerpt(node));
    const nulls = node.operands.filter(isNullLiteral);
    const isCompared =
      node.name === 'case'
        ? nulls.some(({ start }) => query.getKey(start - 1) === 'when')
        : /^(=|<>|!=|in)$/.test(node.name) && nulls.length > 0;
    // `? = NULL` comes from a parameter that was left empty.
    if (!isCompared || !second || (first?.kind === 'literal' && second.kind === 'literal'))
      return [];
    const code =
      node.name === 'in' && isNegated(query, operation) ? 'not_in_null' : 'null_comparison';
    return [
      createFinding(
        code,
        `${query.toExcerpt(node)} compares with NULL, which is never true. Use IS NULL or IS NOT NULL.`,
      ),
    ];
  });
}

function isNegated(query: BoundQuery, { node, parent }: OperationNode): boolean {
  return (query.getKey(node.operands[0]?.end ?? 0) === 'not') !== (parent?.node.name === 'not');
}

/** The subquery of `NOT IN` or `<> ALL`. */
function getExcludedSubquery(query: BoundQuery, operation: OperationNode): Expression | undefined {
  const {
    name,
    operands: [left, right],
  } = operation.node;
  if (right?.kind !== 'operation' || (left?.kind === 'operation' && left.name === 'row'))
    return undefined;
  if (name === 'in') return right.query && isNegated(query, operation) ? right : undefined;
  return (name === '<>' || name === '!=') && right.name === 'all' ? right.operands[0] : undefined;
}

function checkSubquery(
  query: BoundQuery,
  scope: SelectScope,
  subquery: Expression,
  excerpt: string,
): Suspect[] {
  if (subquery.kind !== 'operation' || !subquery.query) return [];
  const select = getOnlySelect(subquery.query);
  const inner = select && query.scopes.get(select);
  const output = select?.outputs[0];
  const probe =
    inner && output && query.isCorrelated(inner.select, inner)
      ? addCtes(
          query,
          inner,
          `SELECT 1 ${buildRowsSql(query, inner, { conditions: [`(${query.toSql(output)}) IS NULL`] })} LIMIT 1`,
        )
      : addCtes(
          query,
          scope,
          'SELECT 1 FROM tallybus_list WHERE item IS NULL LIMIT 1',
          undefined,
          `tallybus_list (item) AS ${query.toSql(subquery)}`,
        );
  return [
    {
      kind: 'rows',
      code: 'not_in_null',
      confirmations: [probe],
      describe: () =>
        `The subquery of ${excerpt} returns a NULL, so the condition is true for no row. Use NOT EXISTS, or exclude NULL in the subquery.`,
    },
  ];
}
