import type { Expression } from '../../parser/syntax.ts';
import { listEqualities } from '../lineage/join-cardinality.ts';
import type { BoundSource } from '../lineage/relation.ts';
import type { BoundQuery, SelectScope } from './bound-query.ts';

interface Dependency {
  /** The sources whose row is given. */
  origins: BoundSource[];
  /** The expressions whose value is given. */
  keys: Expression[];
  targets: BoundSource[];
}

/**
 * Whether `origins` and `keys` determine one row of each target. Returns a probe for each undeclared
 * key that this depends on, which finds a duplicate of it; or undefined if no key would suffice.
 */
export function proveDependency(
  query: BoundQuery,
  scope: SelectScope,
  { origins, keys, targets }: Dependency,
): string[] | undefined {
  const { select, sources } = scope;
  const equalities = listEqualities(select, sources, query.tokens);
  const determined = new Set(origins);
  const known = new Map(sources.map((source) => [source, new Set<string>()]));
  for (const key of keys) {
    const source = key.kind === 'column' && query.resolveSource(key);
    if (source) known.get(source)?.add(key.name.toLowerCase());
  }
  const keyed = new Set(sources.filter((source) => known.get(source)?.size));
  const isKnown = (source: BoundSource, column = ''): boolean =>
    determined.has(source) || Boolean(known.get(source)?.has(column.toLowerCase()));
  const hasKnownKey = (source: BoundSource): boolean =>
    [source.relation.uniqueKey, ...(query.getTable(source)?.uniqueKeys ?? [])].some((key) =>
      key?.every((column) => isKnown(source, column)),
    );
  const buildKeyProbe = (source: BoundSource): string | undefined => {
    const table = query.getTable(source);
    const isJoined = equalities.some(
      ({ from, to }) => to === source && from && determined.has(from),
    );
    if (!table || !(isJoined || (determined.size === 0 && keyed.has(source)))) return undefined;
    const names = table.columns.map(({ name }) => name).filter((name) => isKnown(source, name));
    // The referencing side of a relationship is seldom unique, and proving that scans the table.
    const isReference = table.foreignKeys?.some(({ columns }) =>
      names.every((it) => columns.includes(it)),
    );
    if (isReference || names.length === 0) return undefined;
    const list = names.map((name) => query.quoteName(name)).join(', ');
    return `SELECT 1 FROM ${query.quoteName(table.name)} GROUP BY ${list} HAVING COUNT(*) > 1 LIMIT 1`;
  };

  const probes: string[] = [];
  while (!targets.every((target) => determined.has(target))) {
    const equality = equalities.find(
      ({ from, fromColumn, to, column }) =>
        !isKnown(to, column) && (!from || isKnown(from, fromColumn)),
    );
    if (equality) {
      known.get(equality.to)?.add(equality.column);
      continue;
    }
    const remaining = sources.filter((source) => !determined.has(source));
    const next = remaining.find(hasKnownKey) ?? remaining.find(buildKeyProbe);
    if (!next) return undefined;
    if (!hasKnownKey(next)) probes.push(buildKeyProbe(next) as string);
    determined.add(next);
  }
  return probes;
}
