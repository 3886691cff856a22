import type { Expression, Operation } from '../../parser/syntax.ts';
import type { BoundQuery, SelectScope, StoredColumn } from './bound-query.ts';
import type { LiteralSuspect, Suspect } from './suspect.ts';
import { classifyType, getStringContent, isNumber } from './value-types.ts';

/** Text literals that are compared with a stored column, wherever the comparison is. */
export function findLiterals(query: BoundQuery, scope: SelectScope): Suspect[] {
  return scope.operations.flatMap(({ node }): LiteralSuspect[] => {
    const [subject, candidates] = splitComparison(query, node);
    const target = resolveSubject(query, subject);
    const literals = candidates
      .map(unwrapLiteral)
      .filter(({ literal }) => getStringContent(literal)?.replaceAll('%', ''));
    if (!target || literals.length === 0) return [];
    const { stored, sql } = target;
    const type = classifyType(stored.column.type);
    const suspect = { kind: 'literal', code: 'unmatched_literal', stored } as const;
    if (node.name.endsWith('like')) {
      const escapeClause = node.operands[2] ? ` ESCAPE ${query.toSql(node.operands[2])}` : '';
      const isNegated = query.getKey(subject?.end ?? 0) === 'not';
      const tests = literals.map(({ literal, operand }) => ({
        text: query.toExcerpt(literal),
        sql: query.toSql(literal),
        condition: `${sql} ${node.name} ${query.toSql(operand)}${escapeClause}`,
      }));
      return type === 'text'
        ? [{ ...suspect, literals: tests, pattern: isNegated ? 'excluded' : 'included' }]
        : [];
    }
    // The server converts such a word to 0, so a probe would find the rows that hold 0.
    const isCoerced = isNumber(type) && query.rules.coercesOperandsToNumbers;
    const tests = literals
      .filter(
        ({ literal }) =>
          type === 'text' || (isCoerced && Number.isNaN(Number(getStringContent(literal)))),
      )
      .map(({ literal, operand }) => ({
        text: query.toExcerpt(literal),
        sql: query.toSql(literal),
        condition: isCoerced ? undefined : `${sql} = ${query.toSql(operand)}`,
      }));
    return tests.length > 0 ? [{ ...suspect, literals: tests }] : [];
  });
}

function splitComparison(
  query: BoundQuery,
  { name, operands }: Operation,
): [subject: Expression | undefined, candidates: Expression[]] {
  const [first, ...rest] = operands;
  if (!first) return [undefined, []];
  if (name === 'in') return [first, rest];
  if (name === 'like' || name === 'ilike') return [first, rest.slice(0, 1)];
  if (name === 'case' && query.getKey(first.start - 1) === 'case') {
    return [first, rest.filter(({ start }) => query.getKey(start - 1) === 'when')];
  }
  if (!['=', '<>', '!=', '<=>'].includes(name)) return [undefined, []];
  if (first.kind === 'literal') return [rest[0], [first]];
  // PostgreSQL's `= ANY (ARRAY[…])`.
  const array =
    rest[0]?.kind === 'operation' && /^(any|all)$/.test(rest[0].name) && rest[0].operands[0];
  return [
    first,
    array && array.kind === 'operation' && array.name === 'array' ? array.operands : rest,
  ];
}

function isNormalization(node: Expression): node is Operation {
  return (
    node.kind === 'operation' &&
    node.operands.length === 1 &&
    /^(lower|upper|lcase|ucase|[lr]?trim|unaccent|collate|cast to (n|text|varchar|_\w+))$/.test(
      node.name,
    )
  );
}

function unwrapLiteral(operand: Expression): { literal: Expression; operand: Expression } {
  let literal = operand;
  while (isNormalization(literal)) literal = literal.operands[0] as Expression;
  return { literal, operand };
}

/** The stored column behind `node`, and `node` rewritten to apply to that column's table. */
function resolveSubject(
  query: BoundQuery,
  node: Expression | undefined,
): { stored: StoredColumn; sql: string } | undefined {
  if (node?.kind === 'column') {
    const stored = query.resolveStored(node);
    return stored
      ? { stored, sql: query.quoteName(stored.column.name) }
      : resolveSubject(query, query.getDefinition(node));
  }
  if (node?.kind !== 'operation') return undefined;
  const hasDefault =
    /^(coalesce|ifnull)$/.test(node.name) &&
    node.operands.slice(1).every(({ kind }) => kind === 'literal');
  const [operand] = node.operands;
  const inner = (hasDefault || isNormalization(node)) && resolveSubject(query, operand);
  if (!inner || !operand) return undefined;
  const [prefix, suffix] = [
    query.toSql({ start: node.start, end: operand.start }),
    query.toSql({ start: operand.end, end: node.end }),
  ];
  return { stored: inner.stored, sql: `${prefix} ${inner.sql} ${suffix}` };
}
