import type { DialectDefinition } from '../definition.ts';
import { postgresEquivalents, postgresFunctions } from './functions.ts';
import { postgresGrammar } from './grammar.ts';
import { postgresKeywords } from './keywords.ts';
import { postgresRules } from './lexer-rules.ts';
import { quotePostgresString } from './quoting.ts';
import { postgresReportSql } from './report-sql.ts';
import { postgresGuardSettings } from './session-settings.ts';
import { getPostgresFamily } from './type-families.ts';

export const postgres: DialectDefinition = {
  lexerRules: postgresRules,
  hasNestedComments: true,
  hasQuestionMarkOperator: true,
  grammar: postgresGrammar,
  reservedWords: postgresKeywords,
  allowedFunctions: postgresFunctions,
  functionEquivalents: postgresEquivalents,
  identifierQuote: '"',
  quoteString: quotePostgresString,
  hasCaseSensitiveNames: true,
  sessionSettings: postgresGuardSettings.map((setting) => `SET ${setting}`),
  checksCatalogAccess: true,
  cteKeyword: 'AS NOT MATERIALIZED',
  barrierClause: 'OFFSET 0',
  prunesBarrierColumns: false,
  needsSubqueryFilterWrapper: true,
  groupsByKeyOnlyOnTables: true,
  isolatesComparedSubqueries: false,
  needsScopedCtes: false,
  computesOutputsAfterFilters: true,
  hasLeakproofLike: false,
  leakproofCollations: 'equal',
  getOperationFamily: getPostgresFamily,
  bareNamePattern: /^[a-z_\P{ASCII}][a-z\d_\P{ASCII}]*$/u,
  castsMismatchedKeys: true,
  truncatesIntegerDivision: true,
  coercesOperandsToNumbers: false,
  allowsUngroupedColumns: false,
  reportSql: postgresReportSql,
};
