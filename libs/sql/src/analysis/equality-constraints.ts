import type { GuardedColumn } from '../guard/allowed-tables.ts';
import type { Expression } from '../parser/syntax.ts';
import type { ResolvedColumn } from './column-lookup.ts';
import { type Context, getTypeFamily } from './leakproof.ts';

interface Pin extends ResolvedColumn {
  literal: string;
}

/** The literals that a WHERE equates with columns, by column. */
export type EqualityConstraints = Map<GuardedColumn, Pin[]>;

export function getEqualityConstraints(
  conditions: Expression[],
  context: Context,
): EqualityConstraints {
  const pins: EqualityConstraints = new Map();
  for (const [name, value] of conditions.flatMap(getSides)) {
    if (name.kind !== 'column' || value.kind !== 'literal') continue;
    const family = getTypeFamily(name, context);
    const fits = family === 'number' ? /^\d{1,18}$/ : /^'.{0,200}'$/;
    const resolved =
      (family === 'number' || family === 'text') && fits.test(value.text) && context.lookup(name);
    if (!resolved) continue;
    const earlier = pins.getOrInsert(resolved.column, []);
    if (earlier.some(({ reference }) => reference === resolved.reference)) continue;
    earlier.push({ ...resolved, literal: value.text });
  }
  return pins;
}

/** `o.id = 8` and `i.order_id = o.id` imply `i.order_id = 8`, which no server sees past a barrier. */
export function getImpliedConstraints(
  condition: Expression,
  pins: EqualityConstraints,
  context: Context,
): Pin[] {
  return getSides(condition).flatMap(([from, to]) => {
    if (from.kind !== 'column' || to.kind !== 'column') return [];
    const [source, target] = [context.lookup(from), context.lookup(to)];
    if (!source || !target || target.column.expression !== undefined) return [];
    const pin = pins.get(source.column)?.find(({ reference }) => reference === source.reference);
    const areNumbers = [from, to].every((name) => getTypeFamily(name, context) === 'number');
    const compareAlike = areNumbers || isSameText(source.column, target.column);
    return pin && compareAlike ? [{ ...target, literal: pin.literal }] : [];
  });
}

function isSameText(one: GuardedColumn, other: GuardedColumn): boolean {
  return (
    one.type === other.type && one.collation !== undefined && one.collation === other.collation
  );
}

/** An equality, read in both directions. */
function getSides(condition: Expression): [Expression, Expression][] {
  if (condition.kind !== 'operation' || condition.name !== '=') return [];
  const [left, right] = condition.operands as [Expression, Expression];
  return [
    [left, right],
    [right, left],
  ];
}
