import { type Expression, getConjuncts, type Select } from '../../parser/syntax.ts';
import type { Token } from '../../parser/tokens.ts';
import { type BoundSource, findSource } from './relation.ts';

/** A row of `from` fixes the value of `column` in `to`. Without `from`, a literal fixes it. */
interface Equality {
  from: BoundSource | undefined;
  fromColumn: string | undefined;
  to: BoundSource;
  column: string;
}

/** Returns a test of whether the joins of `select` can repeat a row of one of its sources. */
export function createFanOutTest(
  select: Select,
  sources: BoundSource[],
  tokens: Token[],
): (origin: BoundSource) => boolean {
  const results = new Map<BoundSource, boolean>();
  let equalities: Map<BoundSource, Equality[]> | undefined;

  function canFanOut(origin: BoundSource): boolean {
    equalities ??= Map.groupBy(listEqualities(select, sources, tokens), ({ to }) => to);
    const determined = new Set<BoundSource | undefined>([undefined, origin]);
    const isDetermined = (target: BoundSource): boolean | undefined =>
      target.relation.uniqueKey?.every((key) =>
        equalities?.get(target)?.some(({ from, column }) => column === key && determined.has(from)),
      );
    for (;;) {
      const next = sources.find((source) => !determined.has(source) && isDetermined(source));
      if (!next) return sources.some((source) => !determined.has(source));
      determined.add(next);
    }
  }
  return (origin) => results.getOrInsertComputed(origin, canFanOut);
}

export function listEqualities(
  select: Select,
  sources: BoundSource[],
  tokens: Token[],
): Equality[] {
  const toEquality = (left?: Expression, right?: Expression): Equality[] => {
    if (left?.kind !== 'column' || !right || right.kind === 'operation') return [];
    const to = findSource(sources, left);
    const from = right.kind === 'column' ? findSource(sources, right) : undefined;
    const isResolved = from !== undefined || right.kind === 'literal';
    const fromColumn = right.kind === 'column' ? right.name.toLowerCase() : undefined;
    return to && isResolved ? [{ from, fromColumn, to, column: left.name.toLowerCase() }] : [];
  };
  const written = getConjuncts(select.where, ...select.joins.map(({ on }) => on)).flatMap(
    (test) => {
      if (test.kind !== 'operation') return [];
      const [left, right] = test.operands;
      if (!left || tokens[left.end]?.key !== '=') return [];
      return [...toEquality(left, right), ...toEquality(right, left)];
    },
  );
  const merged = select.joins.flatMap(({ first, end, usingColumns = [] }) =>
    usingColumns.flatMap((name) => {
      const column = name.toLowerCase();
      const owners = sources.slice(first, end).filter((it) => it.columnsByName.has(column));
      return owners.flatMap((to) =>
        owners.map((from) => ({ from, fromColumn: column, to, column })),
      );
    }),
  );
  return [...written, ...merged];
}
