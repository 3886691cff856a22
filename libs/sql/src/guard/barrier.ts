import { createColumnLookup } from '../analysis/column-lookup.ts';
import { type Context, getTypeFamily, isLeakproofCondition } from '../analysis/leakproof.ts';
import { aggregates } from '../dialects/functions.ts';
import type { Dialect } from '../dialects/quoting.ts';
import { dialects } from '../dialects/registry.ts';
import {
  type Expression,
  getConjuncts,
  type QueryAnalysis,
  type Select,
} from '../parser/syntax.ts';
import type { TablesRead } from './allowed-tables.ts';

/**
 * Whether the server must apply the row filters before anything else. Left alone, it may run part
 * of the query on a hidden row, and an error there would tell the user about that row. So only a
 * lone SELECT in which nothing that runs early can fail goes without a barrier.
 */
export function needsBarrier(analysis: QueryAnalysis, read: TablesRead, dialect: Dialect): boolean {
  const [select, ...others] = analysis.selects;
  if (select?.depth !== 0 || others.length > 0) return true;
  if (!select.sources.every(({ table }) => table && read.has(table))) return true;
  const context = { dialect, lookup: createColumnLookup(select.sources, read, dialect) };
  if (!hasLeakproofConditions(select, context)) return true;
  // PostgreSQL applies a row filter in the table's scan, and computes outputs above all scans.
  return (
    !dialects[dialect].computesOutputsAfterFilters &&
    !hasLeakproofOutputs(select, analysis.sortKeys, context)
  );
}

function hasLeakproofConditions(select: Select, context: Context): boolean {
  if (select.joins.some((join) => join.mergesColumns)) return false;
  const conditions = getConjuncts(select.where, ...select.joins.map((join) => join.on));
  return (
    conditions.every((condition) => isLeakproofCondition(condition, context)) &&
    // Servers move a part of HAVING that needs no aggregate into WHERE.
    getConjuncts(select.having).every((part) => getTiming(part, context) === 'after grouping')
  );
}

/** MySQL may sort or group its first table before a filter's subquery has removed rows from it. */
function hasLeakproofOutputs(select: Select, sortKeys: Expression[], context: Context): boolean {
  const keys = [...select.groups, ...sortKeys];
  const isOnlySent = keys.length === 0 && !select.isDistinct && !select.having;
  if (isOnlySent && !select.outputs.some(hasAggregate)) return true;
  return [...select.outputs, ...keys].every((node) => getTiming(node, context) !== 'may leak');
}

/** An aggregate sees only rows that passed every condition, and so does whatever uses it. */
function getTiming(
  node: Expression,
  context: Context,
): 'after grouping' | 'leakproof' | 'may leak' {
  if (node.kind !== 'operation' || getTypeFamily(node, context)) return 'leakproof';
  if (aggregates.has(node.name)) return 'after grouping';
  const timings = node.operands.map((operand) => getTiming(operand, context));
  if (timings.includes('may leak')) return 'may leak';
  if (timings.includes('after grouping')) return 'after grouping';
  const isLabel = node.name === 'concat' && node.operands.every(isLabelPart);
  return isLabel || (node.name === 'over' && node.operands.length === 0) ? 'leakproof' : 'may leak';
}

/** As in `CONCAT(YEAR(day), '-Q', QUARTER(day))`, which converts no character set. */
function isLabelPart(node: Expression): boolean {
  return node.kind === 'literal' ? node.text.startsWith("'") : node.kind === 'operation';
}

function hasAggregate(node: Expression): boolean {
  return (
    node.kind === 'operation' && (aggregates.has(node.name) || node.operands.some(hasAggregate))
  );
}
