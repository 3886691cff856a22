import type { Expression, Operation } from '../../parser/syntax.ts';
import { clockFunctions, isLiteral, isOperation, type TypeFamily } from '../type-families.ts';

const postgresUnit = /^'(?:hour|day|week|month|quarter|year)'$/i;
const shortInterval = /^'\d{1,3} (?:hour|day|week|month|year)s?'$/i;

export function getPostgresFamily(node: Operation): TypeFamily | undefined {
  return isPostgresRecentDate(node) ? 'date' : undefined;
}

/** The current time with at most `steps` truncations or shifts, each too small to overflow. */
function isPostgresRecentDate(node: Expression | undefined, steps = 2): boolean {
  if (node?.kind !== 'operation') return false;
  const { name, operands } = node;
  const [first, second] = operands;
  if (clockFunctions.has(name)) return operands.length === 0;
  if (operands.length !== 2 || steps === 0) return false;
  if (name === 'date_trunc')
    return isLiteral(first, postgresUnit) && isPostgresRecentDate(second, steps - 1);
  const isShort = isOperation(second, 'cast to interval')
    ? isLiteral(second.operands[0], shortInterval)
    : isLiteral(second, /^\d{1,4}$/);
  return name === 'plus or minus' && isShort && isPostgresRecentDate(first, steps - 1);
}
