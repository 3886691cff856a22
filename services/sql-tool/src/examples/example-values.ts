import { tokenize } from '@tallybus/sql/parser/lexer';
import { parseQuery } from '@tallybus/sql/parser/parse-query';
import type { Expression } from '@tallybus/sql/parser/syntax';
import { TokenStream } from '@tallybus/sql/parser/token-stream';
import type { Token } from '@tallybus/sql/parser/tokens';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';
import { mentions, type VisibleTable } from '../access/visible-tables.ts';
import { isContactValue } from '../catalog/sensitive-columns.ts';
import { KnownVocabulary } from './example-text.ts';

export interface CandidateExample {
  question: string;
  sql: string;
  tables: VisibleTable[];
}

export interface Audience {
  view: AuthorizedSchema;
  /** What the same prompt says of the tables. */
  schema: string;
}

const year = /^(19|20)\d\d$/;
const unitFactors = new Set(['365', '365.25', '1024', '1440', '3600', '86400']);
const formatParts =
  /%[a-z]|\b(i?yyyy|mm|dd|hh24|mi|ss|iw|q|dow|epoch)\b|(\d+ *)?\b(year|quarter|month|week|day|hour|minute)s?\b/gi;
/** The first or last day of a month, with no time other than the day's first or last second. */
const periodBoundary = /^(19|20)\d\d(-[01]\d(-(01|2[89]|3[01])([ T](00:00(:00)?|23:59:59))?)?)?$/;
const identifierName = /(^|_)(id|no|num|number|code|key)$|[a-z](Id|ID|No|Code)$|编号|号$/;

export function isFiltered({ rowFilter, inheritedFrom }: VisibleTable): boolean {
  return Boolean(rowFilter || inheritedFrom?.length);
}

/** Whether the question, a comment, an alias or a literal may come from a row hidden from the user. */
export function mayRevealValues(
  example: CandidateExample,
  { view, schema }: Audience,
  askedQuestion: string,
): boolean {
  if (!view.tables.values().some(isFiltered)) return false;
  const { question, sql, tables } = example;
  const tokens = tokenize(sql, view.dialect);
  const comments = extractComments(sql, tokens);
  const literals = tokens.filter(({ kind }) => kind === 'string' || kind === 'number');
  const names = tables.flatMap((table) => [table, ...table.columns].map(({ name }) => name));
  const vocabulary = new KnownVocabulary(
    [schema, ...names, ...literals.map(({ text }) => text)].join(' '),
    askedQuestion,
  );
  const prose = `${question}\n${comments}`;
  if (!tables.some(isFiltered)) {
    // Its literals are from tables that the user can read whole, but its prose may name anyone.
    const properNouns = prose.match(/(?<=[\p{L},] +)\p{Lu}\p{L}+/gu) ?? [];
    const unquoted = literals.reduce((text, it) => text.replaceAll(unquote(it), ' '), prose);
    return isContactValue(unquoted) || !vocabulary.coversText(properNouns.join(' '));
  }
  const aliases = tokens
    .filter(({ text }, index) => tokens[index - 1]?.key === 'as' && !/^[a-z\d]{1,3}$/i.test(text))
    .map(({ text }) => text);
  const text = [prose, ...aliases].join('\n');
  const literalNumbers = new Set(literals.flatMap((token) => token.text.match(/\d+/g) ?? []));
  const isHarmlessNumber = (digits: string): boolean =>
    /^([12]?\d|3[01])$/.test(digits) || year.test(digits) || literalNumbers.has(digits);
  return (
    !literals.every((token) => isGenericLiteral(token) || isShownString(token, schema)) ||
    comparesRowValue(tokens, example, view) ||
    !(text.replace(/(?<=\d),(?=\d{3})/g, '').match(/\d+/g) ?? []).every(isHarmlessNumber) ||
    !vocabulary.coversText(text)
  );
}

/** What lies between the tokens is white space and comments. */
function extractComments(sql: string, tokens: Token[]): string {
  const comment = /\s*(?:(?:--|#)[^\n]*|\/\*.*?\*\/)?/sy;
  let [position, comments] = [0, ''];
  for (const { text, gap } of tokens) {
    const start = position;
    // `--` may also be two minus signs, and `#` an operator. Such a token has no gap to skip.
    while (gap && position < sql.length) {
      comment.lastIndex = position;
      const skipped = comment.exec(sql)?.[0] ?? '';
      if (skipped === '') break;
      position += skipped.length;
    }
    const index = sql.indexOf(text, position);
    if (index < 0) return `${comments} ${sql.slice(start)}`;
    comments += ` ${sql.slice(start, index)}`;
    position = index + text.length;
  }
  return `${comments} ${sql.slice(position)}`;
}

function unquote({ kind, text }: Token): string {
  return kind === 'string' ? text.replace(/^\w?['"]|['"]$/g, '') : text;
}

function isShownString({ kind, text }: Token, schema: string): boolean {
  return kind === 'string' && schema.includes(text);
}

/** A round number, a year, a period's boundary, or a date format or interval. */
function isGenericLiteral(token: Token): boolean {
  const value = unquote(token);
  if (token.kind === 'number') {
    const significantDigits = value.replace('.', '').replace(/^0+|0+$/g, '');
    return /^\d{0,2}$/.test(significantDigits) || year.test(value) || unitFactors.has(value);
  }
  const remainder = value.replace(formatParts, '').replace(/-01\b|\b00\b/g, '');
  return periodBoundary.test(value) || /^[01]?$/.test(remainder.replace(/[^\p{L}\p{N}]/gu, ''));
}

/** Even a round number is a row's value in `customer_id = 4` or `salary = 52000`. */
function comparesRowValue(
  tokens: Token[],
  { tables }: CandidateExample,
  view: AuthorizedSchema,
): boolean {
  const statement = tokens.filter(({ key }) => key !== ';').map((token) => ({ ...token }));
  const cursor = new TokenStream(statement, view.dialect);
  parseQuery(cursor);
  const { selects, sortKeys } = cursor.analysis;

  function isIdentifier(name: string): boolean {
    const isNamed = (other: string): boolean => other.toLowerCase() === name.toLowerCase();
    const owners = tables.filter(({ columns }) => columns.some((column) => isNamed(column.name)));
    if (owners.length === 0) return identifierName.test(name);
    return owners.filter(isFiltered).some((table) => {
      if (mentions(table.rowFilter ?? '', name)) return true;
      const key = table.foreignKeys.find(({ columns }) => columns.some(isNamed));
      if (key) return isFiltered(view.require(key.table));
      const keyColumns = [...table.primaryKey, ...table.uniqueKeys.flat()];
      return keyColumns.some(isNamed) || identifierName.test(name);
    });
  }

  function visitNode(node: Expression | undefined): boolean {
    if (node?.kind !== 'operation') return false;
    const { name: operator, operands } = node;
    const isEquality = ['=', '<=>', '<>', '!=', 'in'].includes(operator);
    if (isEquality || ['between', '<', '<=', '>', '>='].includes(operator)) {
      const numbers = operands.flatMap((it) =>
        it.kind === 'literal' && /^'?-?[\d.]+'?$/.test(it.text) ? it.text.replaceAll("'", '') : [],
      );
      const columns = operands.filter((operand) => operand.kind === 'column');
      const isSpecific = isEquality && numbers.some((it) => it.length > 2 && !year.test(it));
      if (numbers.length > 0 && columns.some(({ name }) => isSpecific || isIdentifier(name)))
        return true;
    }
    return operands.some(visitNode);
  }

  const expressions = selects.flatMap(({ outputs, where, having, groups, joins }) => [
    ...outputs,
    ...groups,
    ...joins.map(({ on }) => on),
    where,
    having,
  ]);
  return [...expressions, ...sortKeys].some(visitNode);
}
