import { hasCode, TallybusError } from '@tallybus/contracts/errors';
import { type Dialect, quoteIdentifier, type SqlValue } from '../dialects/quoting.ts';
import { tokenize } from '../parser/lexer.ts';
import { replaceWithLiterals } from '../parser/parameters.ts';
import { parseExpression } from '../parser/parse-expression.ts';
import { createRefusal } from '../parser/refusal.ts';
import { TokenStream } from '../parser/token-stream.ts';
import { render, type Token } from '../parser/tokens.ts';
import { isCteReference } from './allowed-tables.ts';
import { convertFilterTimes, type FilterTimeContext } from './filter-times.ts';

export interface FilterUser {
  id: string;
  name: string;
  attributes: Readonly<Record<string, unknown>>;
}

export interface RowFilterRequest {
  filter: string;
  dialect: Dialect;
  schema: string;
  user: FilterUser;
  timeContext?: FilterTimeContext | undefined;
}

const noRows = '1 = 0';

/** A policy's condition for one user. An invalid filter throws `invalid_request`, for any user. */
export function bindRowFilter({
  filter,
  dialect,
  schema,
  user,
  timeContext,
}: RowFilterRequest): string {
  const cursor = readFilter(filter, dialect, schema);
  const { tokens } = cursor;
  for (const [index, { kind, text }] of tokens.entries()) {
    if (kind !== 'placeholder') continue;
    const values = getValues(user, text.slice(':user.'.length));
    // Binding NULL is unsafe: the filter could still match under OR, COALESCE or NOT EXISTS.
    if (!values) return noRows;
    if (values.length > 1 && !isListItem(tokens, index)) {
      throw createInvalidFilterError(`${text} is a list for this user. Write column IN (${text}).`);
    }
    replaceWithLiterals(tokens, index, values, dialect);
  }
  if (timeContext) convertFilterTimes(cursor, timeContext);
  return render(tokens, { start: 0, end: tokens.length });
}

function readFilter(filter: string, dialect: Dialect, schema: string): TokenStream {
  try {
    const cursor = new TokenStream(tokenize(filter, dialect), dialect);
    if (cursor.tokens.some(({ text }) => text === '?')) {
      throw createRefusal('Write :user.id, :user.name or :user.<attribute> instead of ?.');
    }
    parseExpression(cursor);
    if (cursor.peek().kind !== 'end') cursor.fail('the end of the condition');
    qualifyTables(cursor, schema);
    return cursor;
  } catch (error) {
    throw hasCode(error, 'sql_refused') ? createInvalidFilterError(error.message) : error;
  }
}

/** An unqualified name could be captured by a CTE in the user's query. */
function qualifyTables({ tokens, analysis, dialect }: TokenStream, schema: string): void {
  for (const table of analysis.tables) {
    if (table.schema !== undefined || isCteReference(table, dialect)) continue;
    const token = tokens[table.start] as Token;
    token.text = `${quoteIdentifier(schema, dialect)}.${token.text}`;
  }
}

function getValues(user: FilterUser, name: string): SqlValue[] | undefined {
  if (name === 'id' || name === 'name') return [user[name]];
  const attribute = Object.hasOwn(user.attributes, name) ? user.attributes[name] : undefined;
  const values = [attribute].flat().map(toSqlValue);
  if (values.includes(undefined)) return undefined;
  return values.length > 0 ? (values as SqlValue[]) : [null];
}

/** Bound as text, because in MySQL `region = 0` matches every region that is not a number. */
function toSqlValue(value: unknown): string | undefined {
  if (typeof value === 'boolean') return value ? '1' : '0';
  return ['string', 'number', 'bigint'].includes(typeof value) ? String(value) : undefined;
}

/** Whether the token is a whole item of `IN (…)` or `ARRAY[…]`. */
function isListItem(tokens: Token[], index: number): boolean {
  let first = index;
  while (tokens[first - 1]?.key === ',') first -= 2;
  const opening = `${tokens[first - 2]?.key} ${tokens[first - 1]?.key}`;
  const isWhole = [',', ')', ']'].includes(tokens[index + 1]?.key ?? '');
  return isWhole && (opening === 'in (' || opening === 'array [');
}

function createInvalidFilterError(reason: string): TallybusError {
  return new TallybusError('invalid_request', `The row filter is not valid. ${reason}`);
}
