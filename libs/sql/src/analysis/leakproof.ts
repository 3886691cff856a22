import type { Dialect } from '../dialects/quoting.ts';
import { dialects } from '../dialects/registry.ts';
import {
  clockFunctions,
  dateCasts,
  isLiteral,
  type TypeFamily,
} from '../dialects/type-families.ts';
import { createWordSet } from '../dialects/word-set.ts';
import type { Expression, Operation } from '../parser/syntax.ts';
import type { ColumnLookup } from './column-lookup.ts';

// An expression is leakproof if no row can make it fail. That rules out more than overflows on a
// column: in `amount = 4242 AND EXP(1000) > 0` a constant fails, but only if such a row exists.

export interface Context {
  dialect: Dialect;
  lookup: ColumnLookup;
}

const families: [TypeFamily, RegExp][] = [
  [
    'number',
    /^(?:(?:tiny|small|medium|big)?int(?:eger|[248])?|decimal|numeric|bool(?:ean)?|bit)\b/i,
  ],
  ['float', /^(?:float[48]?|double|real)\b/i],
  ['text', /^(?:(?:var|bp)?char(?:acter)?|(?:tiny|medium|long)?text|enum)\b/i],
  ['citext', /^citext$/],
  ['date', /^(?:date(?:time)?|timestamp(?:tz)?)\b/i],
  ['time', /^time\b/i],
  ['bytes', /^(?:(?:var)?binary|bytea)\b/i],
  ['uuid', /^uuid\b/i],
];

/** Operators that return NULL when their first operand is NULL. */
export const strictComparisons = createWordSet('= <> != < <= > >= between in like');
const connectives = createWordSet('and or not');
const bytesLiteral = /^(?:[xb]'|0[xb])/i;

export function isLeakproofCondition(node: Expression, context: Context): boolean {
  if (node.kind !== 'operation') return isTruthValue(node, context);
  const { name, operands } = node;
  if (connectives.has(name)) return operands.every((item) => isLeakproofCondition(item, context));
  // PostgreSQL checks a pattern only as far as a row matches it.
  if (name === 'like')
    return dialects[context.dialect].hasLeakproofLike && isPlainMatch(node, context);
  if (!strictComparisons.has(name) && name !== 'is' && name !== '<=>') return false;
  const operandFamilies = new Set(operands.map((operand) => getTypeFamily(operand, context)));
  operandFamilies.delete('literal');
  if (operandFamilies.size > 1 || operandFamilies.has(undefined)) return false;
  return (
    !(operandFamilies.has('text') || operandFamilies.has('citext')) ||
    hasSharedCollation(operands, context)
  );
}

/** Between collations, MySQL can fail to convert a value, and PostgreSQL to choose an order. */
function hasSharedCollation(operands: Expression[], { dialect, lookup }: Context): boolean {
  const columns = operands.filter((operand) => operand.kind === 'column');
  const { leakproofCollations } = dialects[dialect];
  if (columns.length < 2 || leakproofCollations === 'any') return true;
  const collations = new Set(columns.map((name) => lookup(name)?.column.collation));
  return collations.size === 1 && (leakproofCollations === 'equal' || !collations.has(undefined));
}

function isTruthValue(node: Expression, context: Context): boolean {
  return node.kind === 'literal' || getTypeFamily(node, context) === 'number';
}

function isPlainMatch({ operands }: Operation, context: Context): boolean {
  const [value, pattern] = operands as [Expression, Expression];
  // Matching recurses once for each %, and a long pattern can exhaust the server's stack.
  const isShort = isLiteral(pattern, /^'.{0,100}'$/);
  return operands.length === 2 && isShort && getTypeFamily(value, context) === 'text';
}

/** The type family of `node`, or undefined if it is not leakproof. */
export function getTypeFamily(node: Expression, context: Context): TypeFamily | undefined {
  // MySQL converts x'ff' to a text column's character set only on reaching a row, and fails.
  if (node.kind === 'literal') return bytesLiteral.test(node.text) ? 'bytes' : 'literal';
  if (node.kind === 'column') {
    const type = context.lookup(node)?.column.type;
    if (type === undefined || type.endsWith('[]')) return undefined;
    return families.find(([, pattern]) => pattern.test(type))?.[0];
  }
  if (clockFunctions.has(node.name) && node.operands.length === 0) return 'date';
  if (dateCasts.has(node.name) && isLiteral(node.operands[0], /^'/)) return 'date';
  return dialects[context.dialect].getOperationFamily(node, (operand) =>
    getTypeFamily(operand, context),
  );
}
