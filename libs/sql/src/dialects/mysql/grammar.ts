import type { Grammar } from '../definition.ts';
import { createWordSet } from '../word-set.ts';

/** In ascending precedence. The first key names the operation. */
const mysqlConnectives = [['or', '||'], ['xor'], ['and', '&&']];

const mysqlOperators = createWordSet('+ - * / % div mod ^ & | << >> -> ->>');

export const mysqlGrammar: Grammar = {
  connectives: mysqlConnectives,
  hasIsnullOperator: false,
  hasBetweenSymmetric: false,
  binaryOperators: mysqlOperators,
  hasBinaryPrefix: true,
  hasPostfixOperators: false,
  hasDualTable: true,
  hasStraightJoin: true,
  hasFullJoin: false,
  hasIndexHints: true,
  hasJsonTable: true,
  tableFunctions: new Set(),
  tableFunctionAdvice: 'a recursive CTE or JSON_TABLE',
  hasIntervalExpressions: true,
  hasArrayConstructor: false,
  concatenatesAdjacentStrings: true,
  allowsReservedQualifiers: true,
  hasTypeNameLiterals: false,
  hasSelectModifiers: true,
  allowsStringAliases: true,
  allowsReservedAliases: false,
  castTypeAdvice: 'CHAR, SIGNED, UNSIGNED, DECIMAL(p, s), DOUBLE, DATE, DATETIME or TIME',
  lowercasesUnquotedNames: false,
};
