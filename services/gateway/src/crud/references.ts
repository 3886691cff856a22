import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import type { TenantTable } from '@tallybus/store/configuration';
import { and, eq, getTableColumns, inArray, type SQL, sql } from 'drizzle-orm';
import type { Change } from './change.ts';
import { getColumn } from './read.ts';
import type { Reference, Resource, RowOf, Values } from './resource.ts';

const maxReferrersListed = 10;

export async function checkReferences(
  { db, caller }: Change,
  { references = [] }: Resource,
  input: Values,
): Promise<void> {
  for (const reference of references) {
    const { field, table, by = table.id, where, noun, builtIn = [], mayBeUnknown } = reference;
    const referencedValues = [input[field] ?? []].flat().map(String);
    const requiredValues = referencedValues.filter((value) => !builtIn.includes(value));
    if (requiredValues.length === 0 || mayBeUnknown) continue;
    const found = await db
      .select({ value: by })
      .from(table)
      .where(and(eq(table.tenantId, caller.identity.tenantId), inArray(by, requiredValues), where));
    const missing = requiredValues.find((value) => !found.some((row) => row.value === value));
    if (missing !== undefined) {
      throw createFieldError(field, 'unknown_reference', `there is no ${noun} ${missing}.`, {
        noun,
        value: missing,
      });
    }
  }
}

/** Throws `conflict` if deleting `row`, or updating it to `edited`, would break a reference. */
export async function rejectIfReferenced(
  change: Change,
  resource: Resource,
  row: RowOf<TenantTable>,
  edited?: Values,
): Promise<void> {
  const referrers: string[] = [];
  for (const referrer of change.gateway.resources) {
    for (const reference of referrer.references ?? []) {
      if (reference.table !== resource.table) continue;
      const key = getKey(reference);
      if (edited && edited[key] === row[key] && (await matchesReference(change, reference, row)))
        continue;
      referrers.push(...(await listReferrers(change, referrer, reference.field, String(row[key]))));
    }
  }
  if (referrers.length === 0) return;
  const more = referrers.length > maxReferrersListed ? ' and more' : '';
  throw new TallybusError(
    'conflict',
    `The ${resource.name} "${row[resource.label]}" is used by ${referrers.slice(0, maxReferrersListed).join(', ')}${more}. Change those first.`,
  );
}

function getKey({ table, by }: Reference): string {
  return Object.entries(getTableColumns(table)).find(([, column]) => column === by)?.[0] ?? 'id';
}

async function matchesReference(
  { db }: Change,
  { table, where }: Reference,
  { id }: RowOf<TenantTable>,
): Promise<boolean> {
  return !where || (await db.$count(table, and(eq(table.id, id), where))) > 0;
}

async function listReferrers(
  { db, caller }: Change,
  { table, name, label }: Resource,
  field: string,
  value: string,
): Promise<string[]> {
  const column = getColumn(table, field);
  const isList = column.getSQLType() === 'longtext';
  const condition: SQL = isList
    ? sql`json_contains(${column}, ${JSON.stringify(value)})`
    : eq(column, value);
  const rows = await db
    .select({ label: getColumn(table, label) })
    .from(table)
    .where(and(eq(table.tenantId, caller.identity.tenantId), condition))
    .limit(maxReferrersListed + 1);
  return rows.map((row) => `the ${name} "${row.label}"`);
}
