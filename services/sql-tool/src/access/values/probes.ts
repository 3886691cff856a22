import type { Table } from '@tallybus/sql/analysis/table';
import { quoteTable } from '@tallybus/sql/dialects/quoting';
import { type Expression, getConjuncts, type Operation } from '@tallybus/sql/parser/syntax';
import type { Catalog } from '../../catalog/catalog.ts';
import { containsSpan, FilterSyntax } from './filter-syntax.ts';

/** A query for the values on which one predicate of a row filter depends. */
export interface Probe {
  /** `allow`: a removed value narrows access. `deny`: an added value does. */
  effect: 'allow' | 'deny';
  /** It may hold `:user.` placeholders. */
  sql: string;
}

/** Alternatives for one predicate, cheapest first. The first that the server accepts is used. */
export type ProbeCandidates = Probe[];

const comparisons = new Set(['=', '<>', '!=', '<', '<=', '>', '>=']);

/** The probes for each predicate of `filter` that reads a table. */
export function planProbes(filter: string, table: Table, catalogue: Catalog): ProbeCandidates[] {
  const syntax = new FilterSyntax(filter, table, catalogue);
  const tableName = quoteTable(catalogue.schema, table.name, catalogue.server.dialect);

  function visitNode(node: Expression, isNegated: boolean): ProbeCandidates[] {
    if (node.kind !== 'operation' || !syntax.readsTable(node)) return [];
    if (['and', 'or', 'not'].includes(node.name)) {
      const negates = node.name === 'not';
      return node.operands.flatMap((operand) => visitNode(operand, isNegated !== negates));
    }
    const condition = `${isNegated ? 'NOT ' : ''}(${syntax.renderSpan(node)})`;
    const direct: Probe | undefined = syntax.isCorrelated(node)
      ? planSubqueryProbe(syntax, node, isNegated)
      : { effect: 'allow', sql: `SELECT 1 FROM (SELECT 1 AS one) AS one_row WHERE ${condition}` };
    // Valid for any predicate, at the cost of a scan: the table's own values that satisfy it.
    const outerColumns = syntax
      .listColumns(node)
      .filter((column) => syntax.resolveColumn(column) !== 'inner');
    const scan: Probe = {
      effect: 'allow',
      sql: `SELECT ${renderOutputs(syntax, outerColumns)} FROM ${tableName} WHERE ${condition}`,
    };
    return [direct ? [direct, scan] : [scan]];
  }
  return visitNode(syntax.root, false);
}

function planSubqueryProbe(
  syntax: FilterSyntax,
  predicate: Operation,
  isNegated: boolean,
): Probe | undefined {
  const match = matchSubquery(syntax, predicate);
  if (!match) return undefined;
  const { subquery, isNotIn, isScalar } = match;
  const sql = syntax.isCorrelated(subquery)
    ? !isScalar && decorrelateSubquery(syntax, subquery, predicate)
    : syntax.renderSpan({ start: subquery.start + 1, end: subquery.end - 1 });
  // A scalar subquery has at most one value, and without one the comparison admits no row.
  const effect = isScalar || isNegated === isNotIn ? 'allow' : 'deny';
  return sql ? { effect, sql } : undefined;
}

/** Matches `EXISTS (…)`, `x [NOT] IN (…)`, `x = ANY (…)` and a comparison with `(…)`. */
function matchSubquery(
  syntax: FilterSyntax,
  { name, operands }: Operation,
): { subquery: Expression; isNotIn: boolean; isScalar: boolean } | undefined {
  const [operand, ...others] = operands.filter((item) => syntax.readsTable(item));
  if (operand?.kind !== 'operation' || others.length > 0) return undefined;
  const isQuantified = operand.name === 'any' || operand.name === 'some';
  const subquery = isQuantified ? operand.operands[0] : operand;
  if (subquery?.kind !== 'operation' || subquery.name !== 'subquery') return undefined;
  if (comparisons.has(name)) return { subquery, isNotIn: false, isScalar: !isQuantified };
  const isIn = name === 'in' && syntax.tokens[subquery.start - 1]?.key === 'in';
  if (!isIn && name !== 'exists') return undefined;
  const isNotIn = isIn && syntax.tokens[subquery.start - 2]?.key === 'not';
  return { subquery, isNotIn, isScalar: false };
}

/**
 * Rewrites `SELECT … FROM g WHERE g.user_id = :user.id AND g.region = t.region` to
 * `SELECT g.region FROM g WHERE g.user_id = :user.id`, which does not read the filtered table.
 */
function decorrelateSubquery(
  syntax: FilterSyntax,
  subquery: Expression,
  predicate: Operation,
): string | undefined {
  const [select] = syntax.listSelects(subquery);
  if (!select?.where || syntax.tokens[subquery.start + 1]?.key !== 'select') return undefined;
  const { where, outputs } = select;
  const from = { start: outputs.at(-1)?.end ?? 0, end: where.start };
  const correlated = getConjuncts(where).filter((conjunct) => syntax.isCorrelated(conjunct));
  const isSimple =
    where.end === subquery.end - 1 &&
    syntax.tokens[from.start]?.key === 'from' &&
    outputs.every(({ kind }) => kind !== 'operation') &&
    !syntax.isCorrelated({ start: subquery.start, end: where.start }) &&
    !correlated.some((conjunct) => syntax.readsTable(conjunct));
  if (!isSimple) return undefined;
  const usesOutputs = predicate.name !== 'exists';
  const columns = syntax
    .listColumns(subquery)
    .filter((column) =>
      [...correlated, ...(usesOutputs ? outputs : [])].some((span) => containsSpan(span, column)),
    )
    .filter((column) => syntax.resolveColumn(column) !== 'outer');
  let condition = relaxCondition(syntax, where);
  // In `:user.id IN (SELECT user_id …)`, the left operand selects the user's own grants.
  const [left, output] = [predicate.operands[0], outputs.length === 1 ? outputs[0] : undefined];
  if (predicate.name === 'in' && left && output && !syntax.isCorrelated(left)) {
    const value = syntax.renderSpan(output);
    condition += ` AND (${value} = ${syntax.renderSpan(left)} OR ${value} IS NULL)`;
  }
  return `SELECT ${renderOutputs(syntax, columns)} ${syntax.renderSpan(from)} ${condition}`;
}

/** The condition with each correlated predicate replaced by a true one. */
function relaxCondition(syntax: FilterSyntax, node: Expression): string {
  if (!syntax.isCorrelated(node)) return `(${syntax.renderSpan(node)})`;
  if (node.kind !== 'operation' || (node.name !== 'and' && node.name !== 'or')) return '(1 = 1)';
  const operands = node.operands.map((operand) => relaxCondition(syntax, operand));
  return `(${operands.join(` ${node.name} `)})`;
}

function renderOutputs(syntax: FilterSyntax, columns: Expression[]): string {
  const names = [...new Set(columns.map((column) => syntax.renderSpan(column)))];
  return names.map((name, index) => `${name} AS value_${index}`).join(', ') || '1';
}
