import type { TenantTable } from '@tallybus/store/configuration';
import { getTableColumns } from 'drizzle-orm';
import { z } from 'zod';
import type { Caller } from '../auth/caller.ts';
import { formatTime, timeSchema } from '../http/time.ts';
import type { Resource, RowOf, Values } from './resource.ts';

/** The fields that are stored in a column of their own name. */
export function getColumnFields({ fields, table }: Resource): string[] {
  const columns = getTableColumns(table);
  return Object.keys(fields.shape).filter((name) => name in columns);
}

/** A record's response schema. No other column is serialized. */
export function viewSchema(resource: Resource): z.ZodObject {
  const { fields, table, shown, secret, owned } = resource;
  const columns = getTableColumns(table);
  const columnFields = getColumnFields(resource).map((name) => [
    name,
    columns[name]?.notNull ? fields.shape[name] : fields.shape[name].nullable(),
  ]);
  return z.object({
    id: z.string(),
    revision: z.int().describe('Incremented by every edit'),
    ...(owned && { userId: z.string() }),
    ...Object.fromEntries(columnFields),
    ...(secret && { hasSecret: z.boolean() }),
    ...shown,
    ...('createTime' in columns && { createTime: timeSchema }),
    ...('updateTime' in columns && { updateTime: timeSchema }),
  });
}

export type Serializer = (row: RowOf<TenantTable>, caller: Caller) => Promise<Values>;

export function createSerializer(resource: Resource): Serializer {
  const names = Object.keys(viewSchema(resource).shape);
  return async (row, caller) => {
    const hasSecret = resource.secret && row[resource.secret.column] !== null;
    const values: Values = {
      ...row,
      revision: row.recordRevision,
      hasSecret,
      ...(await resource.show?.(row, caller)),
    };
    return Object.fromEntries(
      names.map((name) => {
        const value = values[name] ?? null;
        return [name, value instanceof Date ? formatTime(value) : value];
      }),
    );
  };
}
