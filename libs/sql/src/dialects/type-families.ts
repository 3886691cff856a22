import type { Expression, Operation } from '../parser/syntax.ts';
import { createWordSet } from './word-set.ts';

/** Values of one family compare without a conversion, and a conversion might fail. */
export type TypeFamily =
  'number' | 'float' | 'text' | 'citext' | 'label' | 'date' | 'time' | 'bytes' | 'uuid' | 'literal';

export type FamilyResolver = (node: Expression) => TypeFamily | undefined;

export const clockFunctions = createWordSet(
  'now curdate current_date current_timestamp localtimestamp utc_date utc_timestamp',
);

export const dateCasts = new Set(
  ['date', 'datetime', 'timestamp', 'timestamptz'].map((type) => `cast to ${type}`),
);

export function isLiteral(node: Expression | undefined, pattern: RegExp): boolean {
  return node?.kind === 'literal' && pattern.test(node.text);
}

export function isOperation<Name extends string>(
  node: Expression | undefined,
  name: Name,
): node is Operation & { name: Name } {
  return node?.kind === 'operation' && node.name === name;
}
