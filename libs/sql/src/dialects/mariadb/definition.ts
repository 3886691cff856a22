import type { DialectDefinition } from '../definition.ts';
import { mysqlBarrier } from '../mysql/barrier.ts';
import { mysqlEquivalents, mysqlFunctions } from '../mysql/functions.ts';
import { mysqlGrammar } from '../mysql/grammar.ts';
import { mysqlKeywords } from '../mysql/keywords.ts';
import { mysqlRules } from '../mysql/lexer-rules.ts';
import { quoteMysqlString } from '../mysql/quoting.ts';
import { mysqlReportSql } from '../mysql/report-sql.ts';
import { mysqlSessionSettings } from '../mysql/session-settings.ts';
import { getMysqlFamily } from '../mysql/type-families.ts';

export const mariadb: DialectDefinition = {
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
  isolatesComparedSubqueries: false,
  needsScopedCtes: true,
  computesOutputsAfterFilters: false,
  hasLeakproofLike: true,
  leakproofCollations: 'any',
  getOperationFamily: getMysqlFamily,
  bareNamePattern: /^[\p{L}_][\p{L}\d_]*$/u,
  castsMismatchedKeys: false,
  truncatesIntegerDivision: false,
  coercesOperandsToNumbers: true,
  allowsUngroupedColumns: true,
  reportSql: mysqlReportSql,
};
