import type { Dialect, SqlValue } from '@tallybus/sql/dialects/quoting';
import { tokenize } from '@tallybus/sql/parser/lexer';
import { bindParameters } from '@tallybus/sql/parser/parameters';
import { render } from '@tallybus/sql/parser/tokens';

/** A query as its reader should see it: with the values that it ran with. */
export function inlineParameters(
  sql: string,
  parameters: readonly SqlValue[] | undefined,
  dialect: Dialect,
): string {
  if (!parameters?.length) return sql;
  const tokens = tokenize(sql, dialect);
  bindParameters(tokens, parameters, dialect);
  return render(tokens, { start: 0, end: tokens.length }).trim();
}
