import type { DialectDefinition } from '../definition.ts';
import { mysqlBarrier } from './barrier.ts';
import { mysqlEquivalents, mysqlFunctions } from './functions.ts';
import { mysqlGrammar } from './grammar.ts';
import { mysqlKeywords } from './keywords.ts';
import { mysqlRules } from './lexer-rules.ts';
import { quoteMysqlString } from './quoting.ts';
import { mysqlReportSql } from './report-sql.ts';
import { mysqlSessionSettings } from './session-settings.ts';
import { getMysqlFamily } from './type-families.ts';

export const mysql: DialectDefinition = {
  lexerRules: mysqlRules,
  hasNestedComments: false,
  hasQuestionMarkOperator: false,
  grammar: mysqlGrammar,
  reservedWords: mysqlKeywords,
  allowedFunctions: mysqlFunctions,
  functionEquivalents: mysqlEquivalents,
  identifierQuote: '`',
  quoteString: quoteMysqlString,
  hasCaseSensitiveNames: false,
  sessionSettings: mysqlSessionSettings,
  checksCatalogAccess: false,
  cteKeyword: 'AS',
  barrierClause: mysqlBarrier,
  prunesBarrierColumns: true,
  needsSubqueryFilterWrapper: false,
  groupsByKeyOnlyOnTables: false,
  isolatesComparedSubqueries: true,
  needsScopedCtes: false,
  computesOutputsAfterFilters: false,
  hasLeakproofLike: true,
  leakproofCollations: 'equal-and-known',
  getOperationFamily: getMysqlFamily,
  bareNamePattern: /^[\p{L}_][\p{L}\d_]*$/u,
  castsMismatchedKeys: false,
  truncatesIntegerDivision: false,
  coercesOperandsToNumbers: true,
  allowsUngroupedColumns: true,
  reportSql: mysqlReportSql,
};
