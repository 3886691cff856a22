import { mysqlBarrier } from '../dialects/mysql/barrier.ts';
import { type Dialect, quoteIdentifier, quoteTable } from '../dialects/quoting.ts';
import { dialects } from '../dialects/registry.ts';
import type { CheckedQuery, QueryAnalysis, TableName } from '../parser/syntax.ts';
import { append, render, replace, type Token } from '../parser/tokens.ts';
import type { Access, GuardedTable } from './allowed-tables.ts';
import { needsBarrier } from './barrier.ts';
import { extendGroupsByKey } from './group-by-key.ts';
import { getPushdownConditions } from './pushdown.ts';
import { type Barrier, buildTableCte, isUnrestricted } from './table-cte.ts';
import { planEpochShifts } from './zone-calls.ts';

/** For one WITH list: each table that it must define, and the names that will read it. */
type Definitions = Map<GuardedTable, TableName[]>;

/** The query's text, with a CTE in front of each table that holds only what the user may see. */
export function applyAccessPolicies(query: CheckedQuery, access: Access): string {
  const { tokens } = query;
  const shifts = access.missingZones?.shifts;
  const shiftEpochCalls = shifts && planEpochShifts(query, shifts);
  const barrierFor = planBarriers(query, access.dialect);
  const nameOf = nameCtes(query);
  if (dialects[access.dialect].groupsByKeyOnlyOnTables) extendGroupsByKey(query);
  else keepOutputNames(query, access.dialect);
  for (const [start, definitions] of routeTables(query, nameOf, access)) {
    const ctes = [...definitions]
      .map(([table, uses]) => buildTableCte(nameOf(table), table, barrierFor(table, uses), access))
      .join(', ');
    const token = tokens[start] as Token;
    token.text = start === 0 ? `WITH ${ctes} ${token.text}` : ` ${ctes}, ${token.text}`;
  }
  if (dialects[access.dialect].isolatesComparedSubqueries && hasRowFilter(query))
    isolateComparedSubqueries(query);
  shiftEpochCalls?.();
  return render(tokens, { start: 0, end: tokens.length });
}

function hasRowFilter({ read }: CheckedQuery): boolean {
  return [...read.values()].some((table) => table.rowFilter !== undefined);
}

/** MySQL 8.4 loses the WHERE of a NOT IN subquery that it runs by key lookups on a barrier. */
function isolateComparedSubqueries({ tokens, analysis }: CheckedQuery): void {
  for (const subquery of analysis.comparedSubqueries) {
    const opening = tokens[subquery.start] as Token;
    opening.text = `(SELECT * FROM (${opening.text}`;
    append(tokens, subquery, ` ${mysqlBarrier}) AS compared)`);
  }
}

/** MySQL names an output as the query spells it, but through a CTE as the table does. */
function keepOutputNames({ tokens, analysis, read }: CheckedQuery, dialect: Dialect): void {
  if (read.size === 0) return;
  for (const output of analysis.bareOutputs) {
    append(tokens, output, ` AS ${quoteIdentifier(output.name, dialect)}`);
  }
}

/** A table's CTE has the table's name, unless the query has given that name to a CTE of its own. */
function nameCtes({ analysis, read }: CheckedQuery): (table: GuardedTable) => string {
  const own = new Set(analysis.cteNames.map((name) => name.toLowerCase()));
  const tables = new Set(read.values());
  const taken = new Set([...own, ...[...tables].map(({ name }) => name.toLowerCase())]);
  const renamed = new Map<GuardedTable, string>();
  let count = 0;
  for (const table of tables) {
    if (!own.has(table.name.toLowerCase())) continue;
    while (taken.has(`table_${++count}`));
    renamed.set(table, `table_${count}`);
  }
  return (table) => renamed.get(table) ?? table.name;
}

/** Removes schema qualifiers, and groups the tables by the token index of their CTE list. */
function routeTables(
  { tokens, read }: CheckedQuery,
  nameOf: (table: GuardedTable) => string,
  access: Access,
): Map<number, Definitions> {
  const { dialect, schema } = access;
  const lists = new Map<number, Definitions>();
  for (const [reference, table] of read) {
    // PostgreSQL lets a query group by a primary key alone only if it reads the table itself.
    if (dialects[dialect].groupsByKeyOnlyOnTables && isUnrestricted(table)) {
      replace(tokens, reference, quoteTable(schema, table.name, dialect));
      continue;
    }
    const written = quoteIdentifier(reference.name, dialect);
    if (nameOf(table) !== table.name) {
      replace(tokens, reference, nameOf(table) + (reference.hasAlias ? ' ' : ` AS ${written}`));
    } else if (reference.schema !== undefined) {
      replace(tokens, reference, written);
    }
    // Without a default database, a CTE in a subquery cannot see outer CTEs on MariaDB.
    const start =
      (dialects[dialect].needsScopedCtes && reference.scope?.start) ||
      findOuterCteListStart(tokens);
    lists.getOrInsert(start, new Map()).getOrInsert(table, []).push(reference);
  }
  return lists;
}

function findOuterCteListStart(tokens: Token[]): number {
  if (tokens[0]?.key !== 'with') return 0;
  return tokens[1]?.key === 'recursive' ? 2 : 1;
}

function planBarriers(
  query: CheckedQuery,
  dialect: Dialect,
): (table: GuardedTable, references: TableName[]) => Barrier | undefined {
  const { analysis, read } = query;
  if (!hasRowFilter(query) || !needsBarrier(analysis, read, dialect)) return () => undefined;
  const copies = getPushdownConditions(query, dialect);
  const columns = dialects[dialect].prunesBarrierColumns ? getUsedColumns(analysis) : undefined;
  return (table, references) => {
    if (table.rowFilter === undefined) return undefined;
    // All uses of a table share its CTE, which must keep the rows that any of them needs.
    const uses = references.map((reference) =>
      copies
        .get(reference)
        ?.map((text) => `(${text})`)
        .join(' AND '),
    );
    return { condition: uses.includes(undefined) ? undefined : uses.join(' OR '), columns };
  };
}

function getUsedColumns({ columns, selects }: QueryAnalysis): Set<string> | undefined {
  const names = new Set(columns.map(({ name }) => name.toLowerCase()));
  const mergesColumns = selects.some(({ joins }) => joins.some((join) => join.mergesColumns));
  return names.has('*') || mergesColumns ? undefined : names;
}
