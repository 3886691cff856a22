import { tenants } from '@tallybus/store/tables/tenants';
import { and } from 'drizzle-orm';
import { z } from 'zod';
import {
  buildConditions,
  buildOrder,
  contains,
  equals,
  type Listing,
  listQuerySchema,
  readPage,
} from '../../crud/listing.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema, page, pageSchema } from '../../http/envelope.ts';
import {
  createTenant,
  findTenant,
  newTenantSchema,
  tenantIdField,
  tenantUpdateSchema,
  tenantViewSchema,
  toTenantView,
  updateTenant,
} from './service.ts';

const { id, companyName, status } = tenants;

const listing: Listing = {
  filters: { companyName: contains(companyName), status: equals(status) },
  sortable: { id, companyName, status },
  order: { by: id },
};

/** Only the operator holds `system:tenant:` permissions. */
export function registerTenantRoutes(app: App, gateway: Gateway): void {
  const { db } = gateway.store;

  app.get(
    '/system/tenant/list',
    {
      config: { permission: 'system:tenant:list' },
      schema: {
        summary: 'List tenants',
        querystring: listQuerySchema(listing),
        response: pageSchema(tenantViewSchema),
      },
    },
    async ({ query }) => {
      const where = and(...buildConditions(listing, query));
      const orderedQuery = db
        .select()
        .from(tenants)
        .where(where)
        .orderBy(...buildOrder(listing, query, id));
      const { rows, total } = await readPage(
        query,
        async (limit, offset) => orderedQuery.limit(limit).offset(offset),
        async () => db.$count(tenants, where),
      );
      return page(rows.map(toTenantView), total);
    },
  );

  app.get(
    '/system/tenant/:id',
    {
      config: { permission: 'system:tenant:query' },
      schema: {
        summary: 'Read one tenant',
        params: z.object({ id: tenantIdField }),
        response: okSchema(tenantViewSchema),
      },
    },
    async ({ params }) => ok(toTenantView(await findTenant(db, params.id))),
  );

  app.post(
    '/system/tenant',
    {
      config: { permission: 'system:tenant:add' },
      schema: {
        summary: 'Create a tenant and its first administrator; gives its id',
        body: newTenantSchema,
        response: okSchema(z.string()),
      },
    },
    async ({ caller, body }) => ok(await createTenant(gateway, caller, body)),
  );

  app.put(
    '/system/tenant',
    {
      config: { permission: 'system:tenant:edit' },
      schema: {
        summary: 'Rename, disable or enable a tenant',
        body: tenantUpdateSchema,
        response: okSchema(z.null()),
      },
    },
    async ({ caller, body }) => {
      await updateTenant(gateway, caller, body);
      return ok(null);
    },
  );
}
