import type { Expression } from '../../parser/syntax.ts';
import { aggregates, containsAggregate } from '../lineage/classify-expression.ts';
import type { BoundQuery, SelectScope } from './bound-query.ts';
import { proveDependency } from './dependencies.ts';
import { addCtes, buildGroupBy, buildRowsSql, listPartitionKeys } from './probe-sql.ts';
import { createPass, type Suspect } from './suspect.ts';

/** Outputs that are neither grouped nor aggregated, for which the server picks any row's value. */
export function findUngroupedColumns(query: BoundQuery, scope: SelectScope): Suspect[] {
  const { select, sources, isAggregated } = scope;
  if (!isAggregated || !query.rules.allowsUngroupedColumns) return [];
  const keys = listPartitionKeys(query, scope);
  const isGrouped = (node: Expression): boolean => {
    if (node.kind === 'literal' || keys.some((key) => query.isSame(key, node))) return true;
    if (node.kind === 'column') return !sources.some((it) => it === query.resolveSource(node));
    return aggregates.has(node.name) || node.name === 'over' || node.operands.every(isGrouped);
  };
  const listUngrouped = (node: Expression): Expression[] => {
    if (isGrouped(node)) return [];
    return node.kind === 'operation' && containsAggregate(node)
      ? node.operands.flatMap(listUngrouped)
      : [node];
  };
  const groupBy = buildGroupBy(keys.map((key) => query.toSql(key)));
  // HAVING may name the aliases of the outputs, so the probe keeps them.
  const having = select.having && !query.isCorrelated(select, scope) ? select.having : undefined;
  const outputs =
    having && select.from
      ? query.toSql({ start: select.start + 1, end: select.from.start - 1 })
      : '1';

  return select.outputs.flatMap(listUngrouped).flatMap((node): Suspect[] => {
    if (node.kind === 'column' && node.name === '*') return [];
    const targets = query.listSources(node).filter((source) => sources.includes(source));
    const keyProbes = proveDependency(query, scope, { origins: [], keys, targets });
    if (keyProbes?.length === 0) return [createPass('ungrouped_column')];
    const condition = `${having ? `(${query.toSql(having)}) AND ` : ''}COUNT(DISTINCT ${query.toSql(node)}) > 1`;
    const probe = `SELECT ${outputs} ${buildRowsSql(query, scope)}${groupBy} HAVING ${condition} LIMIT 1`;
    return [
      {
        kind: 'rows',
        code: 'ungrouped_column',
        refutations: keyProbes && [keyProbes],
        confirmations: [addCtes(query, scope, probe)],
        describe: () =>
          `${query.toExcerpt(node)} is neither grouped nor aggregated and has several values in a group, so an arbitrary one is shown. Add it to GROUP BY, or select the row with ORDER BY and LIMIT.`,
      },
    ];
  });
}
