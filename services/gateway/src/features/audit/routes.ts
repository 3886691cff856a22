import { recordId } from '@tallybus/contracts/ids';
import { auditEntries } from '@tallybus/store/tables/audit';
import { eq, getTableColumns, type SQL } from 'drizzle-orm';
import { contains, equals, listQuerySchema, timeFilters } from '../../crud/listing.ts';
import { selectUserName } from '../../crud/name-columns.ts';
import { selectPage } from '../../crud/select-page.ts';
import { countHistoryRecords } from '../../crud/totals.ts';
import type { App, Gateway } from '../../gateway.ts';
import { page, pageSchema } from '../../http/envelope.ts';
import { formatTime } from '../../http/time.ts';
import { auditEntrySchema, outcomeSchema } from './resource.ts';

const { tenantId, ...columns } = getTableColumns(auditEntries);
const source = {
  table: auditEntries,
  columns,
  key: columns.id,
  filters: {
    actorId: equals(columns.actorId, recordId),
    action: contains(columns.action),
    target: equals(columns.target),
    outcome: equals(columns.outcome, outcomeSchema),
    ...timeFilters(columns.createTime),
  },
  sortable: { createTime: columns.createTime },
  order: { by: columns.createTime, descending: true },
};

export function registerAuditRoutes(app: App, gateway: Gateway): void {
  const { db } = gateway.store;
  app.get(
    '/monitor/audit/list',
    {
      config: { permission: 'monitor:audit:list' },
      schema: {
        summary: 'The audit log, newest first',
        querystring: listQuerySchema(source),
        response: pageSchema(auditEntrySchema),
      },
    },
    async ({ caller: { identity, configuration }, query }) => {
      const pageSource = {
        ...source,
        total: (where: SQL) => countHistoryRecords(configuration, columns.id, where),
      };
      const { rows, total } = await selectPage(
        db,
        pageSource,
        eq(tenantId, identity.tenantId),
        query,
      );
      const entries = rows.map(async (entry) => ({
        ...entry,
        actorName: await selectUserName(configuration, entry.actorId),
        createTime: formatTime(entry.createTime),
      }));
      return page(await Promise.all(entries), total);
    },
  );
}
