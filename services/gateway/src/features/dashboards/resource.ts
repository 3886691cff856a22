import { areSnapshotsValid, createAccessNarrowedError } from '@tallybus/authorization/grant';
import { chartSpecSchema } from '@tallybus/contracts/chart';
import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import { generatedId } from '@tallybus/contracts/ids';
import { type Pin, pins } from '@tallybus/store/tables/pins';
import { results } from '@tallybus/store/tables/results';
import { and, eq } from 'drizzle-orm';
import { z } from 'zod';
import type { Change } from '../../crud/change.ts';
import { nameField } from '../../crud/fields.ts';
import { contains } from '../../crud/listing.ts';
import { defineResource } from '../../crud/resource.ts';

const maxPins = 50;
const { id, title, createTime } = pins;

export const pinResource = defineResource({
  name: 'pin',
  path: '/agent/pin',
  permission: 'agent:pin',
  table: pins,
  label: 'title',
  owned: true,
  fields: z.object({
    title: nameField(255),
    resultId: generatedId.optional().describe('Whose query to keep. A new pin needs it'),
    spec: chartSpecSchema.optional().describe('Without it, the pin is a table'),
  }),
  async prepare({ resultId }, context) {
    const { db, caller, existing } = context;
    if (!existing && (await db.$count(pins, eq(pins.userId, caller.user.id))) >= maxPins) {
      throw new TallybusError('conflict', `You may have ${maxPins} pins. Remove one first.`);
    }
    if (resultId) return loadResultQuery(context, resultId);
    if (existing) return {};
    throw createFieldError('resultId', 'required', 'name the result to pin.');
  },
  filters: { title: contains(title) },
  sortable: { id, title, createTime },
  order: { by: id },
});

/** Reads SQL only from a stored result: accepting it as input would allow arbitrary queries. */
async function loadResultQuery({ db, caller }: Change, resultId: string): Promise<Partial<Pin>> {
  const userId = caller.user.id;
  const [result] = await db
    .select()
    .from(results)
    .where(and(eq(results.id, resultId), eq(results.userId, userId)));
  if (!result) throw new TallybusError('result_not_found', 'You have no result with that id.');
  const { data, dataSourceId, agentId, stamps } = result;
  if (!(await areSnapshotsValid(caller.configuration, userId, stamps)))
    throw createAccessNarrowedError();
  if (!dataSourceId || data.supplied) {
    throw new TallybusError('invalid_request', 'Supplied data has no query to run again.');
  }
  const units: Pin['units'] = data.columns.flatMap(({ name, unit }) =>
    unit ? [[name, unit]] : [],
  );
  return { dataSourceId, agentId, sql: data.sql, fromReport: data.reading !== undefined, units };
}
