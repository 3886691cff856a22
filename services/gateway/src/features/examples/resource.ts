import { recordId } from '@tallybus/contracts/ids';
import { checkSql } from '@tallybus/contracts/sql-admin';
import { examples } from '@tallybus/store/tables/examples';
import { and, eq } from 'drizzle-orm';
import { z } from 'zod';
import { requirePermission } from '../../auth/require-login.ts';
import type { Change } from '../../crud/change.ts';
import { nameField } from '../../crud/fields.ts';
import { contains, equals } from '../../crud/listing.ts';
import { defineResource, type Values } from '../../crud/resource.ts';
import { removeRecords } from '../../crud/save.ts';
import { createSourceCheck } from '../data-sources/source-check.ts';

const { id, question, sql, dataSourceId, createTime, updateTime } = examples;

/** The other examples with the question of `example`. Replacing them requires the edit permission. */
async function findDuplicateIds({ db, caller }: Change, example: Values): Promise<string[]> {
  const rows = await db
    .select({ id })
    .from(examples)
    .where(
      and(
        eq(examples.tenantId, caller.identity.tenantId),
        eq(dataSourceId, String(example.dataSourceId)),
        eq(question, String(example.question)),
      ),
    );
  const ids = rows.map((row) => row.id).filter((rowId) => rowId !== example.id);
  if (ids.length > 0) requirePermission(caller, 'agent:example:edit');
  return ids;
}

export const exampleResource = defineResource({
  name: 'example',
  path: '/agent/example',
  permission: 'agent:example',
  table: examples,
  label: 'question',
  fields: z.object({
    dataSourceId: recordId,
    question: nameField(1000),
    sql: nameField(16_000).describe('Checked by the guard and the server on every save'),
  }),
  // The check also verifies `dataSourceId`. A declared reference would block deleting the source.
  async prepare({ dataSourceId, sql }, context) {
    const access = await createSourceCheck(context, dataSourceId);
    await context.gateway.bus.request(checkSql, { ...access, sql });
    return {};
  },
  findReplaced: async (columns, change) => (await findDuplicateIds(change, columns))[0],
  /** An edit can also give an example the question of another. */
  async afterSave(savedId, context): Promise<void> {
    const [saved] = await context.db.select().from(examples).where(eq(id, savedId));
    if (saved)
      await removeRecords(context, exampleResource, await findDuplicateIds(context, saved));
  },
  filters: {
    question: contains(question),
    sql: contains(sql),
    dataSourceId: equals(dataSourceId, recordId),
  },
  sortable: { id, question, createTime, updateTime },
  order: { by: updateTime, descending: true },
});
