import { readResult } from '@tallybus/authorization/results';
import { bindChart, chartSpecSchema, renderChart } from '@tallybus/contracts/chart';
import { generatedId } from '@tallybus/contracts/ids';
import { reportDataSchema } from '@tallybus/contracts/report-data';
import { exportFormatSchema } from '@tallybus/contracts/sql-export';
import { z } from 'zod';
import { changeTenant } from '../../crud/change.ts';
import { nameField } from '../../crud/fields.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema, page, pageSchema } from '../../http/envelope.ts';
import { exampleResource } from '../examples/resource.ts';
import { saveExample } from '../examples/service.ts';
import { authorizeRerun, chartResponseSchema, openExportFile } from './service.ts';

const path = '/agent/result/:id';
const params = z.object({ id: generatedId });

const paginationSchema = z.object({
  pageNum: z.coerce.number().int().min(1).default(1),
  pageSize: z.coerce.number().int().min(1).max(10_000).default(1000),
});

const mediaTypes = {
  csv: 'text/csv; charset=utf-8',
  xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
};

export function registerResultRoutes(app: App, gateway: Gateway): void {
  const { store, bus, limits } = gateway;

  app.get(
    path,
    { schema: { summary: 'Read a result of yours', params, response: okSchema(reportDataSchema) } },
    async ({ params, caller }) => ok((await readResult(store, caller.identity, params.id)).data),
  );

  app.get(
    `${path}/rows`,
    {
      schema: {
        summary: "Read a page of a result's rows",
        params,
        querystring: paginationSchema,
        response: pageSchema(reportDataSchema.shape.rows.element),
      },
    },
    async ({ params, query: { pageNum, pageSize }, caller }) => {
      const { data } = await readResult(store, caller.identity, params.id);
      return page(data.rows.slice((pageNum - 1) * pageSize, pageNum * pageSize), data.rowCount);
    },
  );

  app.post(
    `${path}/chart`,
    {
      schema: {
        summary: 'Chart a result from a spec, with no model',
        params,
        querystring: z.object({ format: z.enum(['option', 'svg']).default('option') }),
        body: chartSpecSchema,
        response: okSchema(chartResponseSchema),
      },
    },
    async ({ params, query, body: spec, caller }) => {
      const { data: result } = await readResult(store, caller.identity, params.id);
      const chart =
        query.format === 'svg'
          ? await bus.request(renderChart, { spec, result })
          : await bus.request(bindChart, { spec, result });
      return ok({ resultId: result.id, spec, ...chart });
    },
  );

  app.get(
    `${path}/export`,
    {
      // A HEAD request would execute the full query and discard the rows.
      exposeHeadRoute: false,
      schema: {
        summary: 'Download a result as a file',
        params,
        querystring: z.object({
          format: exportFormatSchema.default('csv'),
          whole: z.stringbool().default(true).describe('Queries a truncated result again, whole'),
        }),
      },
    },
    async ({ params: { id }, query, caller }, reply) => {
      const { identity } = caller;
      const disconnectController = new AbortController();
      reply.raw.once('close', () => disconnectController.abort());
      if (query.whole) authorizeRerun(caller, await readResult(store, identity, id));
      const file = await limits.asRun(identity, () =>
        openExportFile(bus, { identity, resultId: id, ...query }, disconnectController.signal),
      );
      return reply
        .type(mediaTypes[query.format])
        .header('content-disposition', `attachment; filename="result-${id}.${query.format}"`)
        .header('cache-control', 'no-store')
        .send(file);
    },
  );

  app.post(
    `${path}/example`,
    {
      config: { permission: `${exampleResource.permission}:add` },
      schema: {
        summary: "Keep a result's SQL as a verified example; gives its id",
        params,
        body: z
          .object({ question: nameField(1000).optional().describe('By default the one asked') })
          .nullish(),
        response: okSchema(z.string()),
      },
    },
    async ({ params, body, caller }) => {
      const result = await readResult(store, caller.identity, params.id);
      return ok(
        await changeTenant(gateway, caller, (change) =>
          saveExample(change, result, body?.question),
        ),
      );
    },
  );
}
