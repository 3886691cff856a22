import type { Expression, Operation } from '../../parser/syntax.ts';
import {
  dateCasts,
  type FamilyResolver,
  isLiteral,
  isOperation,
  type TypeFamily,
} from '../type-families.ts';
import { createWordSet } from '../word-set.ts';

const mysqlDateParts =
  createWordSet(`year quarter month week yearweek weekday day dayofmonth dayofweek
  dayofyear hour minute extract`);
const mysqlDateShifts = createWordSet('date last_day date_add date_sub adddate subdate convert_tz');
const plainLiteral = /^(?:['"]|-?[\d.]+$)/;
const startOfPeriod = /^'%Y-(?:%m-%d|%m-01|01-01)(?: 00:00:00)?'$/;

/** MySQL's date functions return NULL and a warning for an invalid date, never an error. */
export function getMysqlFamily(
  { name, operands }: Operation,
  getOperandFamily: FamilyResolver,
): TypeFamily | undefined {
  const [first, ...rest] = operands;
  if (!first || !(isLiteral(first, /^'/) || getOperandFamily(first) === 'date')) return undefined;
  if (name === 'plus or minus') return rest.every(isMysqlInterval) ? 'date' : undefined;
  if (!rest.every((item) => isLiteral(item, plainLiteral) || isMysqlInterval(item)))
    return undefined;
  if (mysqlDateShifts.has(name) || dateCasts.has(name)) return 'date';
  if (mysqlDateParts.has(name)) return 'number';
  if (name !== 'date_format') return undefined;
  return isLiteral(rest[0], startOfPeriod) ? 'date' : 'label';
}

function isMysqlInterval(node: Expression): boolean {
  return isOperation(node, 'interval') && isLiteral(node.operands[0], plainLiteral);
}
