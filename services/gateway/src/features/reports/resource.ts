import { recordId } from '@tallybus/contracts/ids';
import { reportDefinitionSchema } from '@tallybus/contracts/report-definition';
import { checkReport } from '@tallybus/contracts/reports';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { reports } from '@tallybus/store/tables/reports';
import { z } from 'zod';
import { nameField } from '../../crud/fields.ts';
import { contains, equals } from '../../crud/listing.ts';
import { defineResource } from '../../crud/resource.ts';
import { createSourceCheck } from '../data-sources/source-check.ts';

const { id, name, dataSourceId, createTime, updateTime } = reports;

export const reportResource = defineResource({
  name: 'report',
  path: '/agent/report',
  permission: 'agent:report',
  table: reports,
  label: 'name',
  fields: z.object({
    name: nameField(200),
    dataSourceId: recordId,
    definition: reportDefinitionSchema.describe('Checked against the live schema on every save'),
  }),
  references: [{ field: 'dataSourceId', table: dataSources, noun: 'data source' }],
  async prepare({ dataSourceId, definition }, context) {
    const access = await createSourceCheck(context, dataSourceId);
    await context.gateway.bus.request(checkReport, { ...access, definition });
    return {};
  },
  filters: { name: contains(name), dataSourceId: equals(dataSourceId, recordId) },
  sortable: { id, name, createTime, updateTime },
  order: { by: updateTime, descending: true },
});
