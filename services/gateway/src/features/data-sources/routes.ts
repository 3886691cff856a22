import { recordId } from '@tallybus/contracts/ids';
import {
  policyPreviewRequestSchema,
  policyPreviewSchema,
  previewPolicies,
} from '@tallybus/contracts/policy-preview';
import { reportDataSchema } from '@tallybus/contracts/report-data';
import { executeSql } from '@tallybus/contracts/sql';
import { sourceCatalog, sourceSaved } from '@tallybus/contracts/sql-admin';
import { type DataSource, dataSources } from '@tallybus/store/tables/data-sources';
import { eq, sql } from 'drizzle-orm';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { auditChange, changeOwn, changeTenant } from '../../crud/change.ts';
import { idParams as params } from '../../crud/params.ts';
import { findRecord } from '../../crud/read.ts';
import { draftRecord } from '../../crud/save.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema } from '../../http/envelope.ts';
import { dataSourceFields, dataSourceResource } from './resource.ts';
import { dataSourceTestSchema, testDataSource } from './service.ts';

const clearField = z.array(dataSourceFields.keyof()).optional();

export function registerDataSourceRoutes(app: App, gateway: Gateway): void {
  const { bus, store, limits } = gateway;
  const findDataSource = ({ identity }: Caller, id: string): Promise<DataSource> =>
    findRecord(store.db, dataSourceResource, identity, id);
  const getCatalog = ({ identity: { tenantId } }: Caller, dataSourceId: string) =>
    bus.request(sourceCatalog, { tenantId, dataSourceId });

  app.post(
    '/agent/datasource/test',
    {
      config: { permission: 'agent:datasource:edit' },
      schema: {
        summary: 'Test a source before saving it; with `id`, as an edit of that one',
        body: z.looseObject({ id: recordId.nullish(), clear: clearField }),
        documentedBody: dataSourceFields
          .partial()
          .extend({ id: recordId.optional(), clear: clearField }),
        response: okSchema(dataSourceTestSchema),
      },
    },
    async ({ caller, body }) => {
      const edit = {
        id: body.id ?? undefined,
        body: { ...body, name: 'draft' },
        clear: body.clear,
      };
      const source = await changeOwn(gateway, caller, (change) =>
        draftRecord(change, dataSourceResource, edit),
      );
      return ok(await testDataSource(gateway, source));
    },
  );

  app.post(
    '/agent/datasource/:id/test',
    {
      config: { permission: 'agent:datasource:test' },
      schema: {
        summary: "Report the server's version, its tables, and whether the account can write",
        params,
        response: okSchema(dataSourceTestSchema),
      },
    },
    async ({ caller, params }) =>
      ok(await testDataSource(gateway, await findDataSource(caller, params.id))),
  );

  app.get(
    '/agent/datasource/:id/catalogue',
    {
      config: { permission: 'agent:datasource:query' },
      schema: {
        summary: 'Every table and column that the account sees',
        params,
        response: okSchema(sourceCatalog.reply),
      },
    },
    async ({ caller, params }) => ok(await getCatalog(caller, params.id)),
  );

  app.post(
    '/agent/datasource/:id/refresh',
    {
      config: { permission: 'agent:datasource:edit' },
      schema: {
        summary: 'Read the catalogue again, on every replica',
        params,
        response: okSchema(sourceCatalog.reply),
      },
    },
    async ({ caller, params }) => {
      const { id, name } = await findDataSource(caller, params.id);
      await changeTenant(gateway, caller, async (change) => {
        const catalogueVersion = sql`${dataSources.catalogueVersion} + 1`;
        await change.db.update(dataSources).set({ catalogueVersion }).where(eq(dataSources.id, id));
        await auditChange(change, { thing: 'data source', verb: 'refresh', id, detail: { name } });
      });
      bus.notify(sourceSaved, { dataSourceId: id });
      return ok(await getCatalog(caller, id));
    },
  );

  app.post(
    '/agent/datasource/:id/policy-preview',
    {
      config: { permission: 'agent:datasource:edit' },
      schema: {
        summary: 'Show the relationships, the filters that each table inherits, and row counts',
        params,
        body: policyPreviewRequestSchema,
        response: okSchema(policyPreviewSchema),
      },
    },
    async ({ caller, params, body }) => {
      const { id, name, tenantId } = await findDataSource(caller, params.id);
      // Row counts under a filter of the caller's choice are information about the data.
      if (body.userId !== undefined) {
        const detail = { name, userId: body.userId, policies: body.policies };
        const event = { thing: 'data source', verb: 'preview', id, detail };
        await auditChange({ db: store.db, caller }, event);
      }
      return ok(await bus.request(previewPolicies, { ...body, tenantId, dataSourceId: id }));
    },
  );

  app.post(
    '/agent/datasource/:id/query',
    {
      config: { permission: 'agent:datasource:execute' },
      schema: {
        summary: 'Run one SELECT as yourself, through the guard and the policies',
        params,
        body: z.object({ sql: z.string().min(1) }),
        response: okSchema(reportDataSchema),
      },
    },
    async ({ caller, params, body }) => {
      const access = {
        ...caller.identity,
        dataSourceId: (await findDataSource(caller, params.id)).id,
      };
      const { result } = await limits.asRun(caller.identity, () =>
        bus.request(executeSql, { access, sql: body.sql }),
      );
      return ok(result);
    },
  );
}
