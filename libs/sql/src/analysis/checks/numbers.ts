import type { Expression } from '../../parser/syntax.ts';
import type { TokenRange } from '../../parser/tokens.ts';
import { aggregates, containsAggregate } from '../lineage/classify-expression.ts';
import type { BoundQuery, OperationNode, SelectScope } from './bound-query.ts';
import { addCtes, buildGroupBy, buildRowsSql, listPartitionKeys } from './probe-sql.ts';
import type { Suspect } from './suspect.ts';
import { classifyType, getStringContent, inferType, isInteger } from './value-types.ts';

/** A division that discards its remainder, unless it evidently computes a bucket. */
export function findIntegerDivisions(query: BoundQuery, scope: SelectScope): Suspect[] {
  return scope.operations.flatMap((operation): Suspect[] => {
    const { node, parent } = operation;
    if (node.name !== 'arithmetic' || /^(floor|trunc)$/.test(parent?.node.name ?? '')) return [];
    // The operands are a flat list, so the current term is tracked from left to right.
    let termStart = 0;
    let isIntegerTerm = false;
    for (const [index, operand] of node.operands.entries()) {
      const operator = index === 0 ? '+' : query.getKey(operand.start - 1);
      const isIntegerOperand = isInteger(inferType(query, operand));
      const truncates =
        operator === 'div' ||
        (operator === '/' &&
          isIntegerTerm &&
          isIntegerOperand &&
          query.rules.truncatesIntegerDivision);
      const dividend = { start: termStart, end: operand.start - 1 };
      if (truncates && !isBucket(query, scope, operation, operand))
        return checkDivision(query, scope, operation, dividend, operand);
      const continuesTerm = ['*', '/', '%', 'div', 'mod'].includes(operator);
      if (!continuesTerm) termStart = operand.start;
      isIntegerTerm = isIntegerOperand && (isIntegerTerm || !continuesTerm);
    }
    return [];
  });
}

/** `age / 10 * 10`, or a grouping key with a constant divisor. */
function isBucket(
  query: BoundQuery,
  scope: SelectScope,
  operation: OperationNode,
  divisor: Expression,
): boolean {
  if (divisor.kind !== 'literal') return false;
  const { node, parent } = operation;
  const isScaledBack = [...node.operands, ...(parent?.node.operands ?? [])].some(
    (it) =>
      it !== divisor &&
      it.kind === 'literal' &&
      it.text === divisor.text &&
      [it.start - 1, it.end].some((index) => query.getKey(index) === '*'),
  );
  return (
    isScaledBack ||
    query.listGroups(scope).some(({ start, end }) => start <= node.start && node.end <= end) ||
    operation.clause === 'group'
  );
}

function checkDivision(
  query: BoundQuery,
  scope: SelectScope,
  operation: OperationNode,
  dividend: TokenRange,
  divisor: Expression,
): Suspect[] {
  const { node, clause } = operation;
  let isPerRow = clause === 'where' || clause === 'on';
  for (let outer = operation.parent; outer; outer = outer.parent)
    isPerRow ||= aggregates.has(outer.node.name);
  const keys =
    !isPerRow && (scope.isAggregated || containsAggregate(node))
      ? listPartitionKeys(query, scope)
      : [];
  const rows = buildRowsSql(query, scope, {
    keepsConjunct: ({ start, end }) => end <= node.start || node.end <= start,
  });
  const quotients = `SELECT ${query.toSql(dividend)} AS dividend, ${query.toSql(divisor)} AS divisor ${rows}${buildGroupBy(keys.map((key) => query.toSql(key)))}`;
  const probe = `SELECT 1 FROM (${quotients}) quotients WHERE dividend % NULLIF(divisor, 0) <> 0 LIMIT 1`;
  const advice =
    query.getKey(dividend.end) === 'div'
      ? 'Use / instead of DIV.'
      : 'Multiply the dividend by 1.0 first.';
  return [
    {
      kind: 'rows',
      code: 'integer_division',
      confirmations: [addCtes(query, scope, probe)],
      describe: () =>
        `${query.toExcerpt({ start: dividend.start, end: divisor.end })} is an integer division and discards a remainder. ${advice}`,
    },
  ];
}

/** Text columns in ORDER BY, MIN, MAX and range comparisons. They may hold numbers. */
export function findTextOrderings(query: BoundQuery, scope: SelectScope): Suspect[] {
  const check = (node: Expression | undefined, excerpt: string, bounds?: string[]): Suspect[] => {
    const stored = query.resolveStored(node);
    const isText =
      stored &&
      classifyType(stored.column.type) === 'text' &&
      !stored.column.type.startsWith('enum');
    return isText ? [{ kind: 'text', code: 'numeric_text', stored, excerpt, bounds }] : [];
  };
  const { select } = scope;
  const sorted = query.analysis.orderKeys
    .filter((key) => query.getScope(key) === scope)
    .flatMap((key) =>
      check(
        select.outputs[query.findOutputIndex(select, key)] ?? key,
        `ORDER BY ${query.toExcerpt(key)}`,
      ),
    );
  const compared = scope.operations.flatMap(({ node }) => {
    const { name, operands } = node;
    if (name === 'min' || name === 'max') return check(operands[0], query.toExcerpt(node));
    if (
      !/^([<>]=?|between)$/.test(name) ||
      !operands.every((it) => inferType(query, it) === 'text')
    )
      return [];
    const bounds = operands.flatMap((operand) => getStringContent(operand) ?? []);
    if (bounds.some((bound) => !/^-?\d+(\.\d+)?$/.test(bound))) return [];
    return check(
      operands.find(({ kind }) => kind === 'column'),
      query.toExcerpt(node),
      bounds.length > 0 ? bounds : undefined,
    );
  });
  return [...sorted, ...compared];
}
