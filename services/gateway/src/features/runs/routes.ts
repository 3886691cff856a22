import { readCitations } from '@tallybus/authorization/citations';
import { generatedId } from '@tallybus/contracts/ids';
import { citedPassageSchema } from '@tallybus/contracts/knowledge';
import { runs } from '@tallybus/store/tables/runs';
import { eq, type SQL } from 'drizzle-orm';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { isFiltered, type ListQuery, listQuerySchema } from '../../crud/listing.ts';
import { selectPage } from '../../crud/select-page.ts';
import { countHistoryRecords } from '../../crud/totals.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema, page, pageSchema } from '../../http/envelope.ts';
import { cancelRun } from './cancel.ts';
import {
  listedColumns,
  ownRunSchema,
  readOwnRun,
  runDetailSchema,
  runListing,
  runOutlineSchema,
  toOwnRunView,
  toRunOutline,
} from './history.ts';
import { requireOwnRun } from './require-own-run.ts';

const params = z.object({ id: generatedId });
const querystring = listQuerySchema(runListing);
const source = { ...runListing, table: runs, columns: listedColumns, key: runs.number };

/** A run's status is mutable, so only the unfiltered count can be cached. */
function createRunCounter(
  { configuration }: Caller,
  query: ListQuery,
): ((where: SQL) => Promise<number>) | undefined {
  if (isFiltered(runListing, query)) return undefined;
  return (where) => countHistoryRecords(configuration, runs.number, where);
}

export function registerRunRoutes(app: App, gateway: Gateway): void {
  const { db } = gateway.store;

  app.get(
    '/agent/run/list',
    {
      config: { permission: 'agent:run:list' },
      schema: {
        summary: 'Your runs, newest first',
        querystring,
        response: pageSchema(ownRunSchema),
      },
    },
    async ({ caller, query }) => {
      const ownerCondition = eq(runs.userId, caller.identity.userId);
      // `number` increases with `createTime`, and the user index covers it.
      const sortable = { ...source.sortable, createTime: runs.number };
      const pageSource = { ...source, sortable, total: createRunCounter(caller, query) };
      const { rows, total } = await selectPage(db, pageSource, ownerCondition, query);
      return page(await Promise.all(rows.map((run) => toOwnRunView(run, caller))), total);
    },
  );

  app.get(
    '/agent/run/:id',
    {
      config: { permission: 'agent:run:query' },
      schema: {
        summary: 'A run with its steps and answer',
        params,
        response: okSchema(runDetailSchema),
      },
    },
    async ({ caller, params }) => ok(await readOwnRun(caller, params.id)),
  );

  app.get(
    '/agent/run/:id/sources',
    {
      config: { permission: 'agent:run:query' },
      schema: {
        summary: "The passages that one's own run cited, while their documents may be searched",
        params,
        response: okSchema(z.array(citedPassageSchema)),
      },
    },
    async ({ caller, params }) => {
      const run = await requireOwnRun(gateway.store, caller.identity, params.id);
      return ok(await readCitations(gateway.store, caller.identity, run.id));
    },
  );

  app.post(
    '/agent/run/:id/cancel',
    { schema: { summary: 'Cancel a run', params, response: okSchema(z.null()) } },
    async ({ caller, params }) => {
      await cancelRun(gateway, caller.identity, params.id);
      return ok(null);
    },
  );

  app.get(
    '/monitor/run/list',
    {
      config: { permission: 'monitor:run:list' },
      schema: {
        summary: "Every user's runs, without their content",
        querystring,
        response: pageSchema(runOutlineSchema),
      },
    },
    async ({ caller, query }) => {
      const { tenantId } = caller.identity;
      const newestFirst = {
        ...source,
        order: { by: runs.createTime, descending: true },
        total: createRunCounter(caller, query),
      };
      const { rows, total } = await selectPage(db, newestFirst, eq(runs.tenantId, tenantId), query);
      return page(await Promise.all(rows.map((run) => toRunOutline(run, caller))), total);
    },
  );
}
