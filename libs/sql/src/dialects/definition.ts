import type { Grain } from '@tallybus/contracts/report-definition';
import type { Operation } from '../parser/syntax.ts';
import type { TokenKind } from '../parser/tokens.ts';
import type { FamilyResolver, TypeFamily } from './type-families.ts';

export interface LexerRule {
  kind: TokenKind | 'space' | 'comment';
  pattern: RegExp;
}

/** The syntax that the parser accepts for one engine. */
export interface Grammar {
  /** The logical operators by precedence level, lowest first. */
  readonly connectives: readonly (readonly string[])[];
  readonly hasIsnullOperator: boolean;
  readonly hasBetweenSymmetric: boolean;
  readonly binaryOperators: ReadonlySet<string>;
  readonly hasBinaryPrefix: boolean;
  /** Whether `::`, subscripts and AT TIME ZONE can follow an operand. */
  readonly hasPostfixOperators: boolean;
  readonly hasDualTable: boolean;
  readonly hasStraightJoin: boolean;
  readonly hasFullJoin: boolean;
  readonly hasIndexHints: boolean;
  readonly hasJsonTable: boolean;
  readonly tableFunctions: ReadonlySet<string>;
  readonly tableFunctionAdvice: string;
  /** Whether INTERVAL takes an expression and a unit. */
  readonly hasIntervalExpressions: boolean;
  readonly hasArrayConstructor: boolean;
  readonly concatenatesAdjacentStrings: boolean;
  readonly allowsReservedQualifiers: boolean;
  /** Whether any type name can prefix a string literal. */
  readonly hasTypeNameLiterals: boolean;
  /** Whether STRAIGHT_JOIN or SQL_NO_CACHE can follow SELECT. */
  readonly hasSelectModifiers: boolean;
  readonly allowsStringAliases: boolean;
  readonly allowsReservedAliases: boolean;
  readonly castTypeAdvice: string;
  readonly lowercasesUnquotedNames: boolean;
}

/** The SQL fragments of a report that differ between engines. */
export interface ReportSql {
  /** Matches the column types that the server converts to the session's time zone. */
  readonly instantTypePattern: RegExp;
  /** How a sort key keeps NULL last: by NULLS LAST when descending, or by an IS NULL key when ascending. */
  readonly nullOrdering: 'nulls-last-clause' | 'is-null-key';
  formatBucket(time: string, grain: Grain): string;
  addMinutes(time: string, minutes: string): string;
  addInterval(time: string, count: number, grain: Grain): string;
  /** The prefix of a dividend that avoids integer division and applies `multiplier`. */
  buildScalePrefix(multiplier: 1 | 100): string;
  /** Converts `value` to a type that ROUND accepts with a scale. */
  castForRounding(value: string): string;
}

/** The rules for one engine. Every member is required, so an engine inherits none. */
export interface DialectDefinition {
  /** Tried in order; the first match wins. */
  readonly lexerRules: readonly LexerRule[];
  readonly hasNestedComments: boolean;
  readonly hasQuestionMarkOperator: boolean;
  readonly grammar: Grammar;
  readonly reservedWords: ReadonlySet<string>;
  readonly allowedFunctions: ReadonlySet<string>;
  /** The replacement to suggest for a function of another engine. */
  readonly functionEquivalents: ReadonlyMap<string, string>;
  readonly identifierQuote: string;
  readonly quoteString: (text: string) => string;
  /** Whether parsed column and CTE names are compared without case folding. */
  readonly hasCaseSensitiveNames: boolean;
  readonly sessionSettings: readonly string[];
  /** Whether the guard checks for references to PostgreSQL's system catalog. */
  readonly checksCatalogAccess: boolean;
  /** The text between the name and the body of a table CTE. */
  readonly cteKeyword: string;
  /** Prevents subquery merging and predicate pushdown. */
  readonly barrierClause: string;
  /** Whether the guard lists only the referenced columns in a barrier. */
  readonly prunesBarrierColumns: boolean;
  /** Whether a row filter with a subquery needs IS TRUE to stay in the table scan. */
  readonly needsSubqueryFilterWrapper: boolean;
  /** Whether grouping by a primary key alone works on a table but not on its CTE. */
  readonly groupsByKeyOnlyOnTables: boolean;
  readonly isolatesComparedSubqueries: boolean;
  /** Whether a CTE in a subquery cannot reference outer CTEs. */
  readonly needsScopedCtes: boolean;
  readonly computesOutputsAfterFilters: boolean;
  readonly hasLeakproofLike: boolean;
  /** The column collations between which a comparison cannot fail. */
  readonly leakproofCollations: 'any' | 'equal' | 'equal-and-known';
  /** The type family of an engine-specific operation, or undefined if it is not leakproof. */
  readonly getOperationFamily: (
    node: Operation,
    getOperandFamily: FamilyResolver,
  ) => TypeFamily | undefined;
  /** Matches the names that schema text shows without quotes. */
  readonly bareNamePattern: RegExp;
  /** Whether keys of different type families are compared as text; otherwise COLLATE is applied. */
  readonly castsMismatchedKeys: boolean;
  /** Whether `/` on two integers gives an integer. */
  readonly truncatesIntegerDivision: boolean;
  /** Whether a date or text operand is converted to a number without an error. */
  readonly coercesOperandsToNumbers: boolean;
  /** Whether the server may return any row's value for a column that is not grouped. */
  readonly allowsUngroupedColumns: boolean;
  readonly reportSql: ReportSql;
}
