import type { Dialect } from '../../dialects/quoting.ts';
import { dialects } from '../../dialects/registry.ts';
import {
  type CheckedQuery,
  type Column,
  type Cte,
  type Expression,
  type FromItem,
  getConjuncts,
  type Limit,
  type Query,
  type Select,
  type TableName,
} from '../../parser/syntax.ts';
import { render } from '../../parser/tokens.ts';
import {
  classifyExpression,
  containsAggregate,
  type ExpressionContext,
} from './classify-expression.ts';
import { createFanOutTest } from './join-cardinality.ts';
import {
  type BoundSource,
  bindSource,
  findSource,
  type Relation,
  type RelationColumn,
  renameColumns,
  type ValueKind,
} from './relation.ts';

/** What the tree of a query proves about its result. */
export interface Lineage {
  /** By column index, undefined for a stored value. Empty if the number of columns is unknown. */
  additiveColumns: (boolean | undefined)[];
  /** The result is partial if it has at least this many rows. */
  partialFromRowCount: number;
}

const unknownRelation: Relation = { columns: undefined };
/** `SELECT *, *` doubles the columns at each CTE. No server accepts more than this. */
const maxColumnCount = 4096;
/** A chain of CTEs is not bounded by the parser's nesting limit. */
const maxDepth = 100;

export function analyzeLineage(query: Query, checked: CheckedQuery, dialect: Dialect): Lineage {
  const { columns = [], exclusion } = new LineageAnalyzer(checked, dialect).analyzeTerms(query);
  const { rowCount = Infinity, hasOffset } = query.limit;
  return {
    additiveColumns: columns.map(({ kind }) =>
      kind === 'stored' ? undefined : kind === 'additive',
    ),
    partialFromRowCount: exclusion || hasOffset ? 0 : rowCount || 0,
  };
}

export class LineageAnalyzer {
  readonly #checked: CheckedQuery;
  readonly #dialect: Dialect;
  readonly #relations = new Map<Query, Relation>();
  #depth = 0;

  constructor(checked: CheckedQuery, dialect: Dialect) {
    this.#checked = checked;
    this.#dialect = dialect;
  }

  /** Ignores the query's own LIMIT. */
  analyzeTerms({ terms }: Query): Relation {
    const relations = terms.map((term) =>
      term && 'outputs' in term ? this.#analyzeSelect(term) : this.#analyzeQuery(term),
    );
    const [first = unknownRelation] = relations;
    if (relations.length === 1) return first;
    // The branches of a set operation can overlap, as a row of totals does.
    const columns = first.columns?.map(({ name }, index): RelationColumn => {
      const kinds = relations.map((relation) => relation.columns?.[index]?.kind);
      const isDerived = kinds.includes('nonadditive') || kinds.includes('window');
      const [branch, ...others] = relations.filter(({ columns }) => !columns?.[index]?.isNull);
      const isFromOneBranch = others.length === 0 && branch?.columns?.[index]?.kind === 'additive';
      const branchKey = isFromOneBranch ? branch.uniqueKey : undefined;
      return { name, kind: isDerived ? 'nonadditive' : 'stored', branchKey };
    });
    return { columns, exclusion: mergeExclusions(relations.map(({ exclusion }) => exclusion)) };
  }

  bindSources({ sources }: Select): BoundSource[] {
    return sources.map((source) => bindSource(source, this.#analyzeSource(source)));
  }

  #analyzeQuery(query: Query | undefined): Relation {
    if (!query || this.#depth > maxDepth) return unknownRelation;
    const cached = this.#relations.get(query);
    if (cached) return cached;
    // A recursive CTE finds this entry.
    this.#relations.set(query, unknownRelation);
    this.#depth++;
    const relation = applyLimit(this.analyzeTerms(query), query.limit);
    this.#depth--;
    this.#relations.set(query, relation);
    return relation;
  }

  #analyzeSource({ table, query, columnAliases }: FromItem): Relation {
    if (!table) return renameColumns(this.#analyzeQuery(query), columnAliases);
    const stored = this.#checked.read.get(table);
    if (!stored) {
      const cte = this.findCte(table);
      return renameColumns(this.#analyzeQuery(cte?.query), cte?.columnAliases);
    }
    const primaryKey = stored.primaryKey?.map((name) => name.toLowerCase());
    return {
      columns: stored.columns.map(({ name }) => ({ name: name.toLowerCase(), kind: 'stored' })),
      uniqueKey: primaryKey?.length ? primaryKey : undefined,
    };
  }

  findCte(table: TableName): Cte | undefined {
    const name = dialects[this.#dialect].hasCaseSensitiveNames
      ? table.name
      : table.name.toLowerCase();
    for (let scope = table.scope; scope; scope = scope.outer) {
      if ((scope.names.get(name) ?? Infinity) <= table.start) return scope.ctes?.get(name);
    }
    return undefined;
  }

  #analyzeSelect(select: Select): Relation {
    const { tokens } = this.#checked;
    const sources = this.bindSources(select);
    const canFanOut = createFanOutTest(select, sources, tokens);
    const getJoinedKind = (source: BoundSource, kind: ValueKind): ValueKind => {
      if (kind === 'stored' || kind === 'quotient' || kind === 'window') return kind;
      if (sources.length > 1 && source.relation.uniqueKey?.length === 0) return 'constant';
      return kind === 'additive' && canFanOut(source) ? 'nonadditive' : kind;
    };
    const context: ExpressionContext = {
      tokens,
      classifyColumn(column) {
        const source = findSource(sources, column);
        const kind = source?.columnsByName.get(column.name.toLowerCase())?.kind;
        return source && kind ? getJoinedKind(source, kind) : 'stored';
      },
      classifySubquery: (query) => (isCorrelated(query) ? 'nonadditive' : 'constant'),
      // A report with a comparison or zero-filling merges its UNION with MAX(), and a pin runs that SQL.
      hasOneValuePerGroup({ name }) {
        const key = sources[0]?.columnsByName.get(name.toLowerCase())?.branchKey;
        const groupNames = select.groups.map((it) => it.kind === 'column' && it.name.toLowerCase());
        return (
          sources.length === 1 && key !== undefined && key.every((it) => groupNames.includes(it))
        );
      },
    };

    const isAggregated = select.groups.length > 0 || select.outputs.some(containsAggregate);
    const hasSubtotals = select.hasRollup || select.groups.some(isGroupingSet);
    const outputs = select.outputs.map((output): RelationColumn[] | undefined => {
      if (output.kind !== 'column' || output.name !== '*') {
        const kind = classifyExpression(output, context);
        // A grouping key stands for all the rows of its group.
        const isKey = isAggregated && !containsAggregate(output);
        const name = getOutputName(select, output);
        const isNull = output.kind === 'literal' && output.text.toLowerCase() === 'null';
        return [{ name, kind: isKey && kind === 'additive' ? 'nonadditive' : kind, isNull }];
      }
      const expanded = output.table === undefined ? sources : [findSource(sources, output)];
      const isMerged = !output.table && select.joins.some(({ mergesColumns }) => mergesColumns);
      if (isMerged || expanded.some((source) => !source?.relation.columns)) return undefined;
      return expanded.flatMap(
        (source) =>
          source?.relation.columns?.map(({ name, kind }) => ({
            name,
            kind: getJoinedKind(source, kind),
          })) ?? [],
      );
    });
    const columnCount = outputs.reduce((count, list) => count + (list?.length ?? Infinity), 0);
    const columns = columnCount > maxColumnCount ? undefined : outputs.flatMap((it) => it ?? []);
    const isOverlapping = hasSubtotals || (select.isDistinct && !isAggregated);

    const inherited = mergeExclusions([
      ...sources.map(({ relation }) => relation.exclusion),
      ...getConjuncts(select.where, ...select.joins.map(({ on }) => on)).map((test) =>
        this.#findExclusion(test, sources),
      ),
    ]);
    // Aggregated again, the groups that passed a threshold are the population that was asked for.
    const kept = isAggregated && inherited === 'threshold' ? undefined : inherited;
    return {
      columns: columns?.map((column) =>
        isOverlapping && column.kind === 'additive' ? { ...column, kind: 'nonadditive' } : column,
      ),
      uniqueKey: hasSubtotals ? undefined : this.#findUniqueKey(select, sources, isAggregated),
      exclusion: mergeExclusions([kept, select.having && 'threshold']),
    };
  }

  /** Whether a condition selects rows by a rank or by an aggregate. */
  #findExclusion(test: Expression, sources: BoundSource[]): Relation['exclusion'] {
    if (test.kind === 'literal') return undefined;
    if (test.kind === 'column') {
      const source = findSource(sources, test);
      const kind = source?.columnsByName.get(test.name.toLowerCase())?.kind;
      if (kind === 'window') return 'ranking';
      const isAggregate = kind === 'additive' || kind === 'nonadditive';
      return isAggregate && source?.relation.uniqueKey?.length !== 0 ? 'threshold' : undefined;
    }
    if (test.query) {
      return this.#analyzeQuery(test.query).exclusion === 'ranking' ? 'ranking' : undefined;
    }
    const exclusion = mergeExclusions(test.operands.map((it) => this.#findExclusion(it, sources)));
    // `row_number = 1` picks one row of each partition.
    return exclusion && test.name === '=' ? 'threshold' : exclusion;
  }

  #findUniqueKey(
    select: Select,
    sources: BoundSource[],
    isAggregated: boolean,
  ): Relation['uniqueKey'] {
    const { outputs, groups } = select;
    const toText = (node: Expression): string => render(this.#checked.tokens, node).toLowerCase();
    const names = outputs.map((output) => getOutputName(select, output));
    let key: (string | undefined)[] | undefined;
    if (isAggregated) {
      const namesByText = new Map(outputs.map((output, index) => [toText(output), names[index]]));
      key = groups.map((group) => {
        if (group.kind === 'literal') return names[Number(group.text) - 1];
        const alias = group.kind === 'column' ? group.name.toLowerCase() : undefined;
        return namesByText.get(toText(group)) ?? names.find((name) => name === alias);
      });
    } else if (select.isDistinct) {
      key = names;
    } else if (sources.length <= 1) {
      key = (sources[0] ? sources[0].relation.uniqueKey : [])?.map((name) => {
        const isColumn = (it: Expression, expected: string): boolean =>
          it.kind === 'column' && it.name.toLowerCase() === expected;
        if (outputs.some((output) => isColumn(output, '*'))) return name;
        return names[outputs.findIndex((output) => isColumn(output, name))];
      });
    }
    return key?.every((name) => name !== undefined) ? key : undefined;
  }
}

/** A limit of one row selects a subject, such as the latest month, when it is joined or compared. */
function applyLimit(relation: Relation, { rowCount, hasOffset }: Limit): Relation {
  if (rowCount === 1) return { ...relation, uniqueKey: [], exclusion: 'threshold' };
  return rowCount !== undefined || hasOffset ? { ...relation, exclusion: 'ranking' } : relation;
}

function mergeExclusions(exclusions: Relation['exclusion'][]): Relation['exclusion'] {
  return exclusions.includes('ranking') ? 'ranking' : exclusions.find(Boolean);
}

export function getOutputName({ outputAliases }: Select, output: Expression): string | undefined {
  const name = outputAliases.get(output) ?? (output.kind === 'column' ? output.name : undefined);
  return name?.toLowerCase();
}

export function isGroupingSet(group: Expression): boolean {
  return group.kind === 'operation' && ['rollup', 'cube', 'grouping sets'].includes(group.name);
}

/** Whether a subquery may refer to the row of an outer query. */
function isCorrelated({ terms }: Query, outerAliases: (string | undefined)[] = []): boolean {
  return terms.some((term) => {
    if (!term || !('outputs' in term)) return !term || isCorrelated(term, outerAliases);
    const aliases = [...outerAliases, ...term.sources.map(({ alias }) => alias?.toLowerCase())];
    const isOuter = ({ table }: Column): boolean =>
      table === undefined ? aliases.length === 0 : !aliases.includes(table.toLowerCase());
    const refersOutward = (node: Expression | undefined): boolean => {
      if (!node || node.kind === 'literal') return false;
      if (node.kind === 'column') return isOuter(node);
      return node.query ? isCorrelated(node.query, aliases) : node.operands.some(refersOutward);
    };
    const { outputs, where, having, joins, sources } = term;
    return (
      [...outputs, where, having, ...joins.map(({ on }) => on)].some(refersOutward) ||
      sources.some(({ query }) => query && isCorrelated(query, aliases))
    );
  });
}
