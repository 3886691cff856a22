import { type Expression, getConjuncts, type Join, type Operation } from '../../parser/syntax.ts';
import { aggregates } from '../lineage/classify-expression.ts';
import type { BoundSource } from '../lineage/relation.ts';
import type { BoundQuery, SelectScope, TokenEdits } from './bound-query.ts';
import { proveDependency } from './dependencies.ts';
import { isCountOfRows, isDistinctAggregate } from './fan-out.ts';
import { addCtes, buildRowsSql } from './probe-sql.ts';
import { createPass, type Suspect } from './suspect.ts';

/** Sources that no condition connects, so that each row of one is paired with each of the other. */
export function findMissingConditions(query: BoundQuery, scope: SelectScope): Suspect[] {
  const { select, sources } = scope;
  if (sources.length < 2) return [];
  const conjuncts = getConjuncts(select.where, ...select.joins.map(({ on }) => on));
  const components = listComponents(query, scope, conjuncts).filter((component) =>
    component.some(
      ({ relation, source }) => relation.uniqueKey?.length !== 0 && (source.table || source.query),
    ),
  );
  const [first, ...others] = components;
  if (!first || others.length === 0 || ignoresRepeats(query, scope))
    return [createPass('missing_join_condition')];

  const buildProbe = (component: BoundSource[], minRowCount: number): string => {
    const isOwn = (conjunct: Expression): boolean =>
      query.listSources(conjunct).every((it) => component.includes(it) || !sources.includes(it));
    const conditions = conjuncts
      .filter((it) => isOwn(it) && !query.isCorrelated(it, scope))
      .map((it) => query.toSql(it));
    const from = component.map(({ source }) => query.toSql(source)).join(', ');
    const rows = buildRowsSql(query, scope, { from, conditions, keepsConjunct: () => false });
    return addCtes(query, scope, `SELECT 1 ${rows} LIMIT 1 OFFSET ${minRowCount - 1}`);
  };
  const isUsed = (component: BoundSource[]): boolean =>
    [...select.outputs, ...select.groups].some(
      (it) =>
        (it.kind === 'column' && it.name === '*') ||
        query.listSources(it).some((source) => component.includes(source)),
    );
  return others.map((other): Suspect => {
    const relationship =
      findRelationship(query, first, other) ?? findRelationship(query, other, first);
    const isExplicit = [...first, ...other].some(
      ({ source }) => query.getKey(source.start - 2) === 'cross',
    );
    const isComma = [...first, ...other].some(
      ({ source }) => query.getKey(source.start - 1) === ',',
    );
    const isIntended = isExplicit
      ? !relationship
      : isComma && isSelfProduct(query, scope, [...first, ...other]);
    if (isIntended) return createPass('missing_join_condition');
    // One row of an unrelated table, listed after a comma, is a parameter such as a rate.
    const minRowCount = isComma && !relationship && [first, other].every(isUsed) ? 2 : 1;
    const [left, right] = [first, other].map((it) =>
      it.map((source) => query.getSourceName(source)).join(', '),
    );
    const advice = relationship
      ? `Join them on ${relationship.condition}.`
      : 'Add the join condition, or write CROSS JOIN if that is intended.';
    return {
      kind: 'rows',
      code: 'missing_join_condition',
      confirmations: [buildProbe(first, minRowCount), buildProbe(other, minRowCount)],
      describe: () =>
        `No condition joins ${left} to ${right}, so every row of one is paired with every row of the other. ${advice}`,
    };
  });
}

/** `a.x = 1 OR b.y = 2` mentions two sources and joins none. */
function listPredicates(node: Expression): Expression[] {
  const isConnective = node.kind === 'operation' && /^(and|or|not)$/.test(node.name);
  return isConnective ? node.operands.flatMap(listPredicates) : [node];
}

/** Whether every output is a distinct count or an extremum of one source, which repeated rows leave unchanged. */
function ignoresRepeats(query: BoundQuery, { select, operations }: SelectScope): boolean {
  const calls = operations.map(({ node }) => node).filter(({ name }) => aggregates.has(name));
  const isUnaffected = (node: Operation): boolean =>
    (/^(min|max)$/.test(node.name) || isDistinctAggregate(query, node)) &&
    query.listSources(node).length === 1;
  return (
    !select.where && select.groups.length === 0 && calls.length > 0 && calls.every(isUnaffected)
  );
}

/** `FROM digits a, digits b` lists all pairs on purpose, unless the table references itself. */
function isSelfProduct(query: BoundQuery, scope: SelectScope, sources: BoundSource[]): boolean {
  const names = new Set(
    sources.map(({ source }) => source.table?.name ?? (source.query && query.toSql(source.query))),
  );
  const table = query.getTable(sources[0] as BoundSource);
  return (
    names.size === 1 &&
    !scope.isAggregated &&
    !table?.foreignKeys?.some((key) => key.table === table.name)
  );
}

function listComponents(
  query: BoundQuery,
  scope: SelectScope,
  conjuncts: Expression[],
): BoundSource[][] {
  const { select, sources } = scope;
  const links = [
    ...conjuncts.flatMap(listPredicates).map((predicate) => query.listSources(predicate)),
    // A lateral subquery or a table function refers to other sources itself.
    ...sources.map((source) => [source, ...query.listSources(source.source)]),
    ...select.joins
      .filter((join) => join.mergesColumns)
      .map(({ first, end }) => sources.slice(first, end)),
    conjuncts.filter((it) => query.isCorrelated(it, scope)).flatMap((it) => query.listSources(it)),
  ];
  let components = sources.map((source) => [source]);
  for (const link of links) {
    const { linked = [], separate = [] } = Object.groupBy(components, (component) =>
      component.some((source) => link.includes(source)) ? 'linked' : 'separate',
    );
    if (linked.length > 1) components = [linked.flat(), ...separate];
  }
  return components;
}

function findRelationship(
  query: BoundQuery,
  children: BoundSource[],
  parents: BoundSource[],
): { condition: string } | undefined {
  for (const child of children) {
    const table = query.getTable(child);
    const key = table?.foreignKeys?.find(
      (it) =>
        it.table !== table.name &&
        parents.some((parent) => query.getTable(parent)?.name === it.table),
    );
    const pairs = key?.columns.map(
      (column, index) => `${table?.name}.${column} = ${key.table}.${key.references[index]}`,
    );
    if (pairs) return { condition: pairs.join(' AND ') };
  }
  return undefined;
}

/** A WHERE condition on the optional side of an outer join, and COUNT(*) of its unmatched rows. */
export function findOuterJoinFaults(query: BoundQuery, scope: SelectScope): Suspect[] {
  return scope.select.joins.flatMap((join) => {
    if (join.type === 'inner') return [];
    const [left, right] = [
      scope.sources.slice(join.first, join.right),
      scope.sources.slice(join.right, join.end),
    ];
    return [
      ...(join.type === 'right' ? [] : checkOuterJoin(query, scope, join, left, right)),
      ...(join.type === 'left' ? [] : checkOuterJoin(query, scope, join, right, left)),
    ];
  });
}

function checkOuterJoin(
  query: BoundQuery,
  scope: SelectScope,
  join: Join,
  preserved: BoundSource[],
  optional: BoundSource[],
): Suspect[] {
  const { select } = scope;
  const isOptional = (node: Expression): boolean =>
    node.kind === 'column' && optional.includes(query.resolveSource(node) as BoundSource);
  const isOnOptional = (conjunct: Expression): boolean =>
    query.listColumns(conjunct).some(isOptional);
  const [preservedName, optionalName] = [preserved, optional].map((side) =>
    query.getSourceName(side[0] as BoundSource),
  );
  const joinName = `${join.type.toUpperCase()} JOIN`;
  // NULL in a column of the join's equality marks a row that found no match.
  const marker =
    getConjuncts(join.on)
      .flatMap((it) => (it.kind === 'operation' && it.name === '=' ? query.listColumns(it) : []))
      .filter(isOptional)
      .map((it) => query.toSql(it))[0] ??
    (join.usingColumns?.[0] &&
      query.quoteName(optional[0]?.source.alias ?? '', join.usingColumns[0]));
  if (!marker) return [];
  const isLookup = isLookupJoin(query, join, preserved, optional);
  const buildProbe = (options: Parameters<typeof buildRowsSql>[2]): string =>
    addCtes(
      query,
      scope,
      `SELECT 1 ${buildRowsSql(query, scope, { ...options, conditions: [`${marker} IS NULL`] })} LIMIT 1`,
    );

  const filters = getConjuncts(select.where).filter(
    (it) => isNullRejecting(it, isOptional) && !query.isCorrelated(it, scope),
  );
  const [filter] = filters;
  if (filter) {
    const edits: TokenEdits = new Map();
    const joined = [...preserved, ...optional];
    const movable = filters.filter((it) =>
      query
        .listSources(it)
        .every((source) => joined.includes(source) || !scope.sources.includes(source)),
    );
    // A filter on a looked-up row is meant to drop the rows that fail it; only unmatched rows are lost.
    if (join.on && !isLookup && join.type !== 'full') {
      const { start, end } = join.on;
      edits.set(start, `(${query.tokens[start]?.text}`);
      edits.set(
        end - 1,
        `${edits.get(end - 1) ?? query.tokens[end - 1]?.text})${movable.map((it) => ` AND (${query.toSql(it)})`).join('')}`,
      );
    }
    return [
      {
        kind: 'rows',
        code: 'outer_join_filter',
        confirmations: [buildProbe({ edits, keepsConjunct: (it) => !isOnOptional(it) })],
        describe: () =>
          `WHERE ${query.toExcerpt(filter)} turns the ${joinName} into an inner join, and drops the rows of ${preservedName} that have no matching row in ${optionalName}. Move the condition to ON, or write JOIN if that is intended.`,
      },
    ];
  }
  const count = scope.operations.find(
    ({ node, clause }) => clause !== 'order' && isCountOfRows(query, node),
  );
  const groups = query.listGroups(scope);
  const isPerRow =
    groups.length > 0 &&
    !groups.some(isOnOptional) &&
    proveDependency(query, scope, { origins: [], keys: groups, targets: preserved });
  if (!count || isLookup || !isPerRow || getConjuncts(select.where).some(isOnOptional))
    return [createPass('outer_join_filter')];
  return [
    {
      kind: 'rows',
      code: 'outer_join_count',
      confirmations: [buildProbe({})],
      describe: () =>
        `${query.toExcerpt(count.node)} after the ${joinName} gives 1, not 0, for a row of ${preservedName} that has no row in ${optionalName}. Use COUNT(${marker}).`,
    },
  ];
}

/** Whether the join's own columns are a key of its optional side, or a relationship's target. */
function isLookupJoin(
  query: BoundQuery,
  join: Join,
  preserved: BoundSource[],
  [target]: BoundSource[],
): boolean {
  if (!target) return false;
  const compared = (join.on ? query.listColumns(join.on) : []).filter(
    (it) => query.resolveSource(it) === target,
  );
  const names = [...compared.map(({ name }) => name), ...(join.usingColumns ?? [])].map((name) =>
    name.toLowerCase(),
  );
  const table = query.getTable(target);
  const referencedKeys = preserved
    .flatMap((source) => query.getTable(source)?.foreignKeys ?? [])
    .flatMap((key) => (key.table === table?.name ? [key.references] : []));
  return [target.relation.uniqueKey, ...(table?.uniqueKeys ?? []), ...referencedKeys].some((key) =>
    key?.every((name) => names.includes(name.toLowerCase())),
  );
}

/** Whether `node` cannot be true when the columns that `isOptional` accepts are NULL. */
function isNullRejecting(node: Expression, isOptional: (node: Expression) => boolean): boolean {
  if (node.kind !== 'operation') return isOptional(node);
  const rejectsNull = (operand: Expression): boolean => isNullRejecting(operand, isOptional);
  if (node.name === 'or') return node.operands.every(rejectsNull);
  if (node.name === 'in') return node.operands.slice(0, 1).some(rejectsNull);
  const handlesNull =
    /^(is|isnull|<=>|coalesce|ifnull|nvl|if|case|concat|concat_ws|greatest|least|exists)$/.test(
      node.name,
    );
  return !handlesNull && node.operands.some(rejectsNull);
}
