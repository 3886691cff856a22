import type { TablesRead } from '../guard/allowed-tables.ts';
import type { Token, TokenRange } from './tokens.ts';

/** The tree is only inspected, never printed, so it keeps no more than the checks need. */
export type Expression = Column | Literal | Operation;

export interface Column extends TokenRange {
  kind: 'column';
  table: string | undefined;
  /** `*` stands for every column. */
  name: string;
}

export interface Literal extends TokenRange {
  kind: 'literal';
  text: string;
}

/** An operator, a function or a special form such as CASE. */
export interface Operation extends TokenRange {
  kind: 'operation';
  name: string;
  operands: Expression[];
  /** Set for a subquery. */
  query?: Query;
}

/** One SELECT or a set operation, with its WITH and LIMIT clauses. */
export interface Query extends TokenRange {
  /** A VALUES list is `undefined`. */
  terms: (Select | Query | undefined)[];
  orderBy: Expression[];
  limit: Limit;
}

export interface Limit extends TokenRange {
  /** Absent without a limit, and NaN unless it is a literal. */
  rowCount?: number;
  hasOffset: boolean;
}

/** Its range is the whole definition, from the name to the closing parenthesis. */
export interface Cte extends TokenRange {
  query: Query | undefined;
  columnAliases: string[];
}

/** The names that one WITH defines, each with the token index from which it is visible. */
export interface Scope {
  names: Map<string, number>;
  ctes?: Map<string, Cte>;
  /** The token index of its first name. */
  start: number;
  outer: Scope | undefined;
}

/** A name in FROM: a table or a CTE. */
export interface TableName extends TokenRange {
  schema: string | undefined;
  name: string;
  hasAlias: boolean;
  scope: Scope | undefined;
}

export interface FromItem extends TokenRange {
  alias: string | undefined;
  /** Absent for a subquery, a function, or a table whose columns were renamed. */
  table: TableName | undefined;
  /** Set for a subquery. */
  query?: Query;
  columnAliases?: string[];
}

export interface Join {
  type: 'inner' | 'left' | 'right' | 'full';
  /** Its sources are those of the SELECT from `first` up to `end`; the right side starts at `right`. */
  first: number;
  right: number;
  end: number;
  on: Expression | undefined;
  /** USING or NATURAL. */
  mergesColumns: boolean;
  usingColumns?: string[];
}

export interface Select extends TokenRange {
  /** The innermost WITH clause that is visible. */
  scope: Scope | undefined;
  /** The tokens after FROM. */
  from?: TokenRange;
  depth: number;
  isDistinct: boolean;
  outputs: Expression[];
  outputAliases: Map<Expression, string>;
  sources: FromItem[];
  joins: Join[];
  where: Expression | undefined;
  groups: Expression[];
  /** MySQL's WITH ROLLUP. */
  hasRollup?: boolean;
  having: Expression | undefined;
}

/** The nodes that the parser collected, at any nesting depth. */
export interface QueryAnalysis {
  selects: Select[];
  tables: TableName[];
  columns: Column[];
  /** Columns that are a whole output with no alias, which therefore takes their name. */
  bareOutputs: Column[];
  /** The other outputs with no alias. */
  unnamedExpressions: Expression[];
  /** Calls whose result depends on the server's zone tables, the inner ones first. */
  zoneCalls: Operation[];
  /** The subqueries after IN, ANY, SOME and ALL, with their parentheses. */
  comparedSubqueries: TokenRange[];
  cteNames: string[];
  /** The keys of every query's ORDER BY and every window. */
  sortKeys: Expression[];
  /** The keys of every ORDER BY, also those in windows and aggregates. */
  orderKeys: Expression[];
  queries: Query[];
  /** For each function in FROM, its alias and the columns that it is known to have. */
  functionSources: { alias: string; columns: string[] }[];
}

export interface CheckedQuery {
  tokens: Token[];
  analysis: QueryAnalysis;
  read: TablesRead;
}

export function getConjuncts(...conditions: (Expression | undefined)[]): Expression[] {
  const conjuncts: Expression[] = [];
  function add(node: Expression | undefined): void {
    if (node?.kind === 'operation' && node.name === 'and') node.operands.forEach(add);
    else if (node) conjuncts.push(node);
  }
  conditions.forEach(add);
  return conjuncts;
}
