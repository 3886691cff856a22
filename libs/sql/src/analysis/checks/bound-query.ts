import type { DialectDefinition } from '../../dialects/definition.ts';
import { type Dialect, quoteIdentifier } from '../../dialects/quoting.ts';
import { dialects } from '../../dialects/registry.ts';
import {
  type Access,
  type GuardedColumn,
  type GuardedTable,
  resolveTables,
  type TablesRead,
} from '../../guard/allowed-tables.ts';
import { parseQuery } from '../../parser/parse-query.ts';
import type {
  Column,
  Expression,
  Operation,
  Query,
  QueryAnalysis,
  Select,
} from '../../parser/syntax.ts';
import { TokenStream } from '../../parser/token-stream.ts';
import type { Token, TokenRange } from '../../parser/tokens.ts';
import { getOutputName, isGroupingSet, LineageAnalyzer } from '../lineage/analyze-lineage.ts';
import { containsAggregate } from '../lineage/classify-expression.ts';
import { type BoundSource, findSource } from '../lineage/relation.ts';

export interface SelectScope {
  select: Select;
  sources: BoundSource[];
  outer: SelectScope | undefined;
  isAggregated: boolean;
  /** The operations of its clauses, without those inside subqueries. */
  operations: OperationNode[];
}

export interface OperationNode {
  node: Operation;
  clause: 'output' | 'on' | 'where' | 'group' | 'having' | 'order';
  parent: OperationNode | undefined;
}

export interface StoredColumn {
  table: GuardedTable;
  column: GuardedColumn;
}

/** Replacement text by token index. */
export type TokenEdits = Map<number, string>;

/** A parsed query whose column names are resolved through CTEs and subqueries. */
export class BoundQuery {
  readonly tokens: Token[];
  readonly dialect: Dialect;
  readonly rules: DialectDefinition;
  readonly root: Query;
  readonly analysis: QueryAnalysis;
  readonly scopes = new Map<Select, SelectScope>();
  readonly #read: TablesRead;
  readonly #lineage: LineageAnalyzer;
  readonly #scopeByToken: (SelectScope | undefined)[];
  readonly #columnByToken: Map<number, Column>;

  /** `tokens` must be those of a query that the guard has accepted for `access`. */
  constructor(tokens: Token[], access: Access) {
    const stream = new TokenStream(tokens, access.dialect);
    this.tokens = tokens;
    this.dialect = access.dialect;
    this.rules = dialects[access.dialect];
    this.root = parseQuery(stream);
    const { analysis } = stream;
    this.analysis = analysis;
    this.#read = resolveTables(analysis, access);
    this.#lineage = new LineageAnalyzer({ tokens, analysis, read: this.#read }, access.dialect);
    this.#columnByToken = new Map(analysis.columns.map((column) => [column.start, column]));
    this.#scopeByToken = new Array(tokens.length);
    const owners = new Map(analysis.queries.map((query) => [getOnlySelect(query), query]));
    // An outer SELECT precedes those inside it.
    for (const select of analysis.selects) {
      const { orderBy = [], end } = owners.get(select) ?? { end: select.end };
      const scope: SelectScope = {
        select,
        sources: this.#lineage.bindSources(select),
        outer: this.#scopeByToken[select.start],
        isAggregated: select.groups.length > 0 || select.outputs.some(containsAggregate),
        operations: listOperations(select, orderBy),
      };
      this.scopes.set(select, scope);
      this.#scopeByToken.fill(scope, select.start, end);
    }
  }

  toSql({ start, end }: TokenRange, edits?: TokenEdits): string {
    const toText = ({ gap, text }: Token, index: number): string =>
      gap + (edits?.get(start + index) ?? text);
    return this.tokens.slice(start, end).map(toText).join('').trim();
  }

  /** For a message: on one line, and shortened. */
  toExcerpt(range: TokenRange): string {
    const text = this.toSql(range).replace(/\s+/g, ' ');
    return text.length > 120 ? `${text.slice(0, 120).toWellFormed()}…` : text;
  }

  quoteName(...parts: string[]): string {
    return parts.map((part) => quoteIdentifier(part, this.dialect)).join('.');
  }

  getKey(index: number): string {
    return this.tokens[index]?.key ?? '';
  }

  getScope({ start }: TokenRange): SelectScope | undefined {
    return this.#scopeByToken[start];
  }

  getTable({ source }: BoundSource): GuardedTable | undefined {
    return source.table && this.#read.get(source.table);
  }

  getSourceName(source: BoundSource): string {
    return source.source.table?.name ?? source.source.alias ?? 'a subquery';
  }

  /** Includes the columns inside subqueries. */
  listColumns({ start, end }: TokenRange): Column[] {
    return this.tokens
      .slice(start, end)
      .flatMap((_, index) => this.#columnByToken.get(start + index) ?? []);
  }

  resolveSource(column: Column): BoundSource | undefined {
    for (let scope = this.getScope(column); scope; scope = scope.outer) {
      const source =
        findSource(scope.sources, column) ??
        (column.table ? undefined : scope.sources.find(({ relation }) => !relation.columns));
      if (source) return source;
    }
    return undefined;
  }

  listSources(range: TokenRange): BoundSource[] {
    return [...new Set(this.listColumns(range).flatMap((it) => this.resolveSource(it) ?? []))];
  }

  /** Whether `range` refers to a row of a SELECT around `scope`. */
  isCorrelated(range: TokenRange, { select }: SelectScope): boolean {
    return this.listSources(range).some(
      ({ source }) => source.start < select.start || source.start >= select.end,
    );
  }

  /** The one SELECT behind a CTE or a subquery in FROM. */
  getInnerScope({ source }: BoundSource): SelectScope | undefined {
    const select = getOnlySelect(
      source.table ? this.#lineage.findCte(source.table)?.query : source.query,
    );
    return select && this.scopes.get(select);
  }

  hasColumnAliases({ source }: BoundSource): boolean {
    const definition = source.table ? this.#lineage.findCte(source.table) : source;
    return Boolean(definition?.columnAliases?.length);
  }

  /** The expression that a column of a CTE or a subquery stands for. */
  getDefinition(column: Column): Expression | undefined {
    const source = this.resolveSource(column);
    const inner = source && this.getInnerScope(source);
    // A CTE that is defined later or encloses the reference is recursive.
    if (!inner || inner.select.end > source.source.end) return undefined;
    const { select } = inner;
    const name = column.name.toLowerCase();
    const stars = select.outputs.filter(
      (it): it is Column => it.kind === 'column' && it.name === '*',
    );
    if (stars.length === 0) {
      return select.outputs[source.relation.columns?.findIndex((it) => it.name === name) ?? -1];
    }
    if (this.hasColumnAliases(source)) return undefined;
    return (
      select.outputs.find((output) => getOutputName(select, output) === name) ??
      stars
        .map((star) => ({ ...star, name }))
        .find((it) => findSource(inner.sources, it)?.columnsByName.has(name))
    );
  }

  /** The table column whose values `node` has unchanged. */
  resolveStored(node: Expression | undefined): StoredColumn | undefined {
    if (node?.kind !== 'column') return undefined;
    const source = this.resolveSource(node);
    const table = source && this.getTable(source);
    if (!table) return this.resolveStored(this.getDefinition(node));
    const column =
      table.columns.find(({ name }) => name === node.name) ??
      table.columns.find(({ name }) => name.toLowerCase() === node.name.toLowerCase());
    return column && { table, column };
  }

  /** The index of the output that a key of GROUP BY or ORDER BY names or repeats, or -1. */
  findOutputIndex(select: Select, key: Expression): number {
    if (key.kind === 'literal') return /^\d+$/.test(key.text) ? Number(key.text) - 1 : -1;
    const name = key.kind === 'column' && !key.table && key.name.toLowerCase();
    const index = select.outputs.findIndex((output) => getOutputName(select, output) === name);
    return index >= 0 ? index : select.outputs.findIndex((output) => this.isSame(output, key));
  }

  isSame(left: Expression, right: Expression): boolean {
    if (left.kind === 'column' && right.kind === 'column') {
      return (
        left.name.toLowerCase() === right.name.toLowerCase() &&
        this.resolveSource(left) === this.resolveSource(right)
      );
    }
    const normalize = ({ start, end }: TokenRange): string =>
      this.tokens
        .slice(start, end)
        .map(({ key, text }) => key || text)
        .join(' ');
    return normalize(left) === normalize(right);
  }

  /** The grouping keys, with aliases and positions replaced by their expressions. */
  listGroups({ select, sources }: SelectScope): Expression[] {
    const flatten = (key: Expression): Expression[] =>
      key.kind === 'operation' && (isGroupingSet(key) || key.name === 'row')
        ? key.operands.flatMap(flatten)
        : [key];
    return select.groups
      .flatMap(flatten)
      .map((key) =>
        key.kind === 'column' && findSource(sources, key)
          ? key
          : (select.outputs[this.findOutputIndex(select, key)] ?? key),
      )
      .filter(({ kind }) => kind !== 'literal');
  }
}

export function getOnlySelect(query: Query | undefined): Select | undefined {
  const [term] = query?.terms ?? [];
  return query?.terms.length === 1 && term && 'outputs' in term ? term : undefined;
}

function listOperations(select: Select, orderBy: Expression[]): OperationNode[] {
  const operations: OperationNode[] = [];
  function add(
    nodes: (Expression | undefined)[],
    clause: OperationNode['clause'],
    parent?: OperationNode,
  ): void {
    for (const node of nodes) {
      if (node?.kind !== 'operation') continue;
      const operation = { node, clause, parent };
      operations.push(operation);
      add(node.operands, clause, operation);
    }
  }
  add(select.outputs, 'output');
  add(
    select.joins.map(({ on }) => on),
    'on',
  );
  add([select.where], 'where');
  add(select.groups, 'group');
  add([select.having], 'having');
  add(orderBy, 'order');
  return operations;
}
