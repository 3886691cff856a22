import type { Grammar } from '../definition.ts';
import { createWordSet } from '../word-set.ts';
import { postgresTableFunctions } from './functions.ts';

const postgresConnectives = [['or'], ['and']];

const postgresOperators =
  createWordSet(`+ - * / % ^ & | # << >> || -> ->> #> #>> @> <@ && @@ ? ?| ?&
  ~ ~* !~ !~* ~~ ~~* !~~ !~~* overlaps`);

export const postgresGrammar: Grammar = {
  connectives: postgresConnectives,
  hasIsnullOperator: true,
  hasBetweenSymmetric: true,
  binaryOperators: postgresOperators,
  hasBinaryPrefix: false,
  hasPostfixOperators: true,
  hasDualTable: false,
  hasStraightJoin: false,
  hasFullJoin: true,
  hasIndexHints: false,
  hasJsonTable: false,
  tableFunctions: postgresTableFunctions,
  tableFunctionAdvice: 'generate_series or unnest',
  hasIntervalExpressions: false,
  hasArrayConstructor: true,
  concatenatesAdjacentStrings: false,
  allowsReservedQualifiers: false,
  hasTypeNameLiterals: true,
  hasSelectModifiers: false,
  allowsStringAliases: false,
  allowsReservedAliases: true,
  castTypeAdvice: 'text, integer, bigint, numeric, boolean, date, timestamp or jsonb',
  lowercasesUnquotedNames: true,
};
