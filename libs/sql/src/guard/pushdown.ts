import { createColumnLookup } from '../analysis/column-lookup.ts';
import { getEqualityConstraints, getImpliedConstraints } from '../analysis/equality-constraints.ts';
import { type Context, isLeakproofCondition, strictComparisons } from '../analysis/leakproof.ts';
import { type Dialect, quoteIdentifier } from '../dialects/quoting.ts';
import {
  type CheckedQuery,
  type Column,
  type Expression,
  type FromItem,
  getConjuncts,
  type Select,
  type TableName,
} from '../parser/syntax.ts';
import { render, type Token } from '../parser/tokens.ts';
import type { TablesRead } from './allowed-tables.ts';

/** A condition, the sources that its names can mean, and those whose rows it removes. */
interface Restriction {
  condition: Expression | undefined;
  visible: FromItem[];
  restricted: FromItem[];
}

/**
 * For each name in FROM, the query's own conditions that can be repeated inside the table's barrier,
 * where they reach its indexes: those that are leakproof and remove only rows it would not use.
 */
export function getPushdownConditions(
  query: CheckedQuery,
  dialect: Dialect,
): Map<TableName, string[]> {
  const copies = new Map<TableName, string[]>();
  function copy(reference: TableName, text: string): void {
    copies.getOrInsert(reference, []).push(text);
  }
  const among = (sources: FromItem[]): Context => ({
    dialect,
    lookup: createColumnLookup(sources, query.read, dialect),
  });
  for (const select of query.analysis.selects) {
    const pins = getEqualityConstraints(getConjuncts(select.where), among(select.sources));
    for (const restriction of getRestrictions(select, query.read)) {
      const context = among(restriction.visible);
      const restricted = new Set(restriction.restricted.map((source) => source.table));
      for (const condition of getConjuncts(restriction.condition)) {
        for (const { reference, column, literal } of getImpliedConstraints(
          condition,
          pins,
          context,
        )) {
          if (!restricted.has(reference)) continue;
          copy(reference, `${quoteIdentifier(column.name, dialect)} = ${literal}`);
        }
        const reference = getOnlyTable(condition, context);
        if (!reference || !restricted.has(reference)) continue;
        if (!rejectsNulls(condition) || !isLeakproofCondition(condition, context)) continue;
        copy(reference, renderUnqualified(condition, query.tokens, dialect));
      }
    }
  }
  return copies;
}

function getRestrictions({ sources, joins, where }: Select, read: TablesRead): Restriction[] {
  if (!sources.some(({ table }) => table && read.get(table)?.rowFilter !== undefined)) return [];
  // USING and NATURAL make one name stand for two columns, which differ in an outer join.
  if (joins.some(({ type, mergesColumns }) => mergesColumns && type !== 'inner')) return [];
  const ofJoins = joins
    .filter(({ type }) => type === 'inner' || type === 'left')
    .map(({ type, first, right, end, on }) => ({
      condition: on,
      visible: sources.slice(first, end),
      restricted: sources.slice(type === 'left' ? right : first, end),
    }));
  return [{ condition: where, visible: sources, restricted: sources }, ...ofJoins];
}

function getOnlyTable(condition: Expression, { lookup }: Context): TableName | undefined {
  const references = new Set<TableName | undefined>();
  for (const name of listColumns(condition)) {
    const resolved = lookup(name);
    // Inside the barrier, the name of a column with an expression means the stored value.
    references.add(resolved?.column.expression === undefined ? resolved?.reference : undefined);
    if (references.size > 1 || references.has(undefined)) return undefined;
  }
  return [...references][0];
}

/** An outer join puts NULLs in place of a row removed early, so the condition must reject those. */
function rejectsNulls(node: Expression): boolean {
  if (node.kind !== 'operation') return node.kind === 'column';
  const { name, operands } = node;
  if (name === 'and' || name === 'or') return operands.every(rejectsNulls);
  if (!strictComparisons.has(name)) return false;
  // Every leakproof function of a column gives NULL for NULL.
  const deciding = name === 'in' || name === 'between' ? operands.slice(0, 1) : operands;
  return deciding.some((operand) => listColumns(operand).length > 0);
}

function listColumns(node: Expression, columns: Column[] = []): Column[] {
  if (node.kind === 'column') columns.push(node);
  if (node.kind === 'operation') for (const operand of node.operands) listColumns(operand, columns);
  return columns;
}

/** The condition as written, but with the bare, quoted names that its table's CTE knows. */
function renderUnqualified(condition: Expression, tokens: Token[], dialect: Dialect): string {
  const pieces: string[] = [];
  let start = condition.start;
  for (const column of listColumns(condition)) {
    pieces.push(
      render(tokens, { start, end: column.start }),
      quoteIdentifier(column.name, dialect),
    );
    start = column.end;
  }
  return [...pieces, render(tokens, { start, end: condition.end })].join(' ').trim();
}
