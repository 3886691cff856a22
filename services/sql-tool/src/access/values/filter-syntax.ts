import type { Table } from '@tallybus/sql/analysis/table';
import { isCteReference } from '@tallybus/sql/guard/allowed-tables';
import { tokenize } from '@tallybus/sql/parser/lexer';
import { parseExpression } from '@tallybus/sql/parser/parse-expression';
import type {
  Column,
  Expression,
  FromItem,
  QueryAnalysis,
  Select,
} from '@tallybus/sql/parser/syntax';
import { TokenStream } from '@tallybus/sql/parser/token-stream';
import { render, type Token, type TokenRange } from '@tallybus/sql/parser/tokens';
import type { Catalog } from '../../catalog/catalog.ts';

export function containsSpan(outer: TokenRange, inner: TokenRange): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** A parsed row filter, whose column references are resolved to its table or to its subqueries. */
export class FilterSyntax {
  readonly root: Expression;
  /** As written: the parser rewrites its own copy. */
  readonly tokens: Token[];
  readonly #found: QueryAnalysis;
  readonly #table: Table;
  readonly #catalogue: Catalog;
  /** Each SELECT with the span of the parentheses around it. */
  readonly #scopes: { select: Select; span: TokenRange }[];

  constructor(filter: string, table: Table, catalogue: Catalog) {
    const { dialect } = catalogue.server;
    const cursor = new TokenStream(tokenize(filter, dialect), dialect);
    this.root = parseExpression(cursor);
    this.tokens = tokenize(filter, dialect);
    this.#found = cursor.analysis;
    this.#table = table;
    this.#catalogue = catalogue;
    this.#scopes = cursor.analysis.selects.map((select) => ({
      select,
      span: this.#findEnclosingGroup(select.outputs[0]?.start ?? 0),
    }));
  }

  renderSpan(span: TokenRange): string {
    return render(this.tokens, span);
  }

  readsTable(span: TokenRange): boolean {
    return this.#found.tables.some((table) => containsSpan(span, table));
  }

  listSelects(span: TokenRange): Select[] {
    return this.#scopes.filter((scope) => containsSpan(span, scope.span)).map((it) => it.select);
  }

  listColumns(span: TokenRange): Column[] {
    return this.#found.columns.filter((column) => containsSpan(span, column));
  }

  isCorrelated(span: TokenRange): boolean {
    return this.listColumns(span).some((column) => this.resolveColumn(column) === 'outer');
  }

  /** `unknown`: the filtered table has the column, and a source outside the catalogue may too. */
  resolveColumn(column: Column): 'inner' | 'outer' | 'unknown' {
    const sources = this.#scopes
      .filter(({ span }) => containsSpan(span, column))
      .flatMap(({ select }) => select.sources);
    if (column.table !== undefined) {
      return sources.some(({ alias }) => alias === column.table) ? 'inner' : 'outer';
    }
    const tables = sources.map((source) => this.#findTable(source));
    if (!hasColumn(this.#table, column)) return 'inner';
    if (tables.some((table) => table && hasColumn(table, column))) return 'inner';
    return tables.includes(undefined) ? 'unknown' : 'outer';
  }

  /**
   * The source of an unqualified column: the filtered table, a subquery's only table, or none.
   * Undefined if only the server can tell.
   */
  findOwner(column: Column): 'outer' | 'missing' | { alias: string } | undefined {
    const scopes = this.#scopes.filter(({ span }) => containsSpan(span, column));
    const selects = scopes.map(({ select }) => select);
    const sources = selects.flatMap((select) => select.sources);
    const tables = sources.map((source) => this.#findTable(source));
    const aliases = selects.flatMap((select) => [...select.outputAliases.values()]);
    const isAlias = aliases.some((alias) => alias.toLowerCase() === column.name.toLowerCase());
    if (isAlias || tables.includes(undefined)) return undefined;
    if (tables.some((table) => table && hasColumn(table, column))) {
      const alias = sources.length === 1 && selects.length === 1 ? sources[0]?.alias : undefined;
      return alias === undefined ? undefined : { alias };
    }
    // In `region IN (SELECT region FROM grants)`, the outer column would match every row.
    const isOutput = selects.some((it) => it.sources.length > 0 && it.outputs.includes(column));
    return !isOutput && hasColumn(this.#table, column) ? 'outer' : 'missing';
  }

  #findTable({ table }: FromItem): Table | undefined {
    const { schema, server } = this.#catalogue;
    if (!table || isCteReference(table, server.dialect)) return undefined;
    return (table.schema ?? schema) === schema ? this.#catalogue.find(table.name) : undefined;
  }

  #findEnclosingGroup(tokenIndex: number): TokenRange {
    const openIndexes: number[] = [];
    for (const [index, { key }] of this.tokens.entries()) {
      if (key === '(') openIndexes.push(index);
      const start = key === ')' ? openIndexes.pop() : undefined;
      if (start !== undefined && start < tokenIndex && tokenIndex < index) {
        return { start, end: index + 1 };
      }
    }
    return this.root;
  }
}

function hasColumn({ columns }: Table, { name }: Column): boolean {
  return columns.some((column) => column.name.toLowerCase() === name.toLowerCase());
}
