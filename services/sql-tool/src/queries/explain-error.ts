import { TallybusError } from '@tallybus/contracts/errors';
import type { AuthorizedSchema } from '../access/authorized-schema.ts';
import { createPolicyError } from '../access/policy-error.ts';
import { mentions } from '../access/visible-tables.ts';
import type { ServerError } from '../drivers/driver.ts';
import { createTimeoutError } from '../drivers/read-rows.ts';

const maxTextLength = 400;
const maxHintLength = 1500;

interface Attempt {
  view: AuthorizedSchema;
  sql: string;
  tables: string[];
}

/** The server's error, with what a model needs to repair the query and nothing from a policy. */
export function explainError(error: ServerError, { view, sql, tables }: Attempt): TallybusError {
  if (error.fault === 'timeout') return createTimeoutError(view.timeoutSeconds);
  const read = tables.flatMap((name) => view.tables.get(name) ?? []);
  if (read.some(({ rowFilter, hidesColumns }) => rowFilter || hidesColumns)) {
    const namesSomething = error.fault !== 'other';
    if (namesSomething && !mentions(sql, error.subject ?? '\0')) return createPolicyError();
  }
  const text = error.text.slice(0, maxTextLength).replace(/\.?$/, '.');
  if (error.fault !== 'unknown_column') return new TallybusError('sql_failed', text);
  const columns = read.map((table) => `${table.name}(${table.columns.map(getName).join(', ')})`);
  const hint = columns.length > 0 ? ` The columns are: ${columns.join('; ')}.` : '';
  return new TallybusError('sql_failed', text + hint.slice(0, maxHintLength));
}

function getName({ name }: { name: string }): string {
  return name;
}
