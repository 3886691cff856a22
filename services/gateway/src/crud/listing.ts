import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import { asc, desc, eq, gte, like, lt, type SQL } from 'drizzle-orm';
import type { MySqlColumn } from 'drizzle-orm/mysql-core';
import { z } from 'zod';
import { dayField, getStartOfDay } from '../http/time.ts';

export interface Filter<Value = unknown> {
  schema: z.ZodType<Value>;
  where(value: Value): SQL | undefined;
}

/** A list endpoint's filters and sort order. */
export interface Listing {
  filters: Record<string, Filter>;
  /** What `orderByColumn` may name. */
  sortable: Record<string, MySqlColumn>;
  /** The default when `orderByColumn` is absent. */
  order: { by: MySqlColumn; descending?: boolean };
}

const searchText = z.string().max(500);

export function equals(column: MySqlColumn, schema: z.ZodType = searchText): Filter {
  return { schema, where: (value) => eq(column, value) };
}

export function contains(column: MySqlColumn): Filter<string> {
  return {
    schema: searchText,
    where: (text) => like(column, `%${text.replace(/[\\%_]/g, '\\$&')}%`),
  };
}

/** `from` and `to` are days in the server's zone, and both are included. */
export function timeFilters(column: MySqlColumn): Record<'from' | 'to', Filter<Date>> {
  return {
    from: { schema: dayField, where: (day) => gte(column, day) },
    to: { schema: dayField, where: (day) => lt(column, getStartOfDay(day, 1)) },
  };
}

/** A form sends a field that was left blank as an empty string. */
export function optionalUnlessBlank<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<z.output<Schema> | undefined> {
  return z
    .preprocess((value) => (value === '' || value === null ? undefined : value), schema.optional())
    .optional();
}

const directionPattern = '(asc|desc)(ending)?';
const positiveIntegerField = z.coerce
  .number()
  .int()
  .min(1)
  .max(2 ** 31 - 1);

export const pagingSchema = z.object({
  pageNum: optionalUnlessBlank(positiveIntegerField),
  pageSize: optionalUnlessBlank(positiveIntegerField).describe('Without it, all rows'),
  orderByColumn: optionalUnlessBlank(z.string().max(200)).describe('Fields, separated by commas'),
  isAsc: optionalUnlessBlank(
    z
      .string()
      .regex(
        new RegExp(`^${directionPattern}(,${directionPattern})*$`, 'i'),
        'must be asc or desc',
      ),
  ),
});

export type ListQuery = Partial<z.output<typeof pagingSchema>> & Record<string, unknown>;

export function listQuerySchema({ filters }: Pick<Listing, 'filters'>): z.ZodType<ListQuery> {
  const fields = Object.entries(filters).map(([name, { schema }]) => [
    name,
    optionalUnlessBlank(schema),
  ]);
  return z.object({ ...pagingSchema.shape, ...Object.fromEntries(fields) });
}

export function buildConditions({ filters }: Pick<Listing, 'filters'>, query: ListQuery): SQL[] {
  return Object.entries(filters).flatMap(([name, filter]) =>
    query[name] === undefined ? [] : (filter.where(query[name]) ?? []),
  );
}

export function isFiltered({ filters }: Pick<Listing, 'filters'>, query: ListQuery): boolean {
  return Object.keys(filters).some((name) => query[name] !== undefined);
}

type Ordering = Pick<Listing, 'sortable' | 'order'>;

export function getSortKeys({ sortable, order }: Ordering, query: ListQuery): Listing['order'][] {
  const directions = query.isAsc?.toLowerCase().split(',') ?? [];
  const requestedKeys = query.orderByColumn?.split(',').map((name, index) => ({
    by: getSortColumn(sortable, name.trim()),
    descending: (directions[index] ?? directions[0])?.startsWith('desc'),
  }));
  return requestedKeys ?? [order];
}

/** `unique` is the tie-breaker that makes pagination stable. */
export function buildOrder(ordering: Ordering, query: ListQuery, unique: MySqlColumn): SQL[] {
  const keys = getSortKeys(ordering, query);
  return [...keys, { by: unique, descending: keys.at(-1)?.descending }].map(({ by, descending }) =>
    descending ? desc(by) : asc(by),
  );
}

function getSortColumn(sortable: Listing['sortable'], name: string): MySqlColumn {
  const column = Object.hasOwn(sortable, name) && sortable[name];
  if (column) return column;
  const names = Object.keys(sortable).join(', ');
  throw createFieldError(
    'orderByColumn',
    'invalid_sort_column',
    `"${name}" is not one of ${names}.`,
    { name },
  );
}

const maxRows = 20_000;

/** Reads one page. Calls `countAll` only if the page does not determine the total. */
export async function readPage<Row>(
  { pageNum = 1, pageSize }: ListQuery,
  read: (limit: number, offset: number) => Promise<Row[]>,
  countAll: () => Promise<number>,
): Promise<{ rows: Row[]; total: number }> {
  const limit = Math.min(pageSize ?? Infinity, maxRows + 1);
  const offset = Math.min((pageNum - 1) * (pageSize ?? 0), Number.MAX_SAFE_INTEGER);
  const rows = await read(limit, offset);
  if (rows.length > maxRows) {
    const message = `That is more than ${maxRows} rows. Narrow the filters, or set pageSize.`;
    throw new TallybusError('too_large', message);
  }
  const isLastPage = rows.length < limit && (rows.length > 0 || offset === 0);
  return { rows, total: isLastPage ? offset + rows.length : await countAll() };
}
