import { recordId } from '@tallybus/contracts/ids';
import { reportRequestSchema } from '@tallybus/contracts/report-request';
import {
  changeRequestSchema,
  draftReport,
  explainChange,
  runReport,
} from '@tallybus/contracts/reports';
import { z } from 'zod';
import { idParams } from '../../crud/params.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema } from '../../http/envelope.ts';
import { reportResource } from './resource.ts';
import { executeReport, reportResponseSchema } from './service.ts';

export function registerReportRoutes(app: App, gateway: Gateway): void {
  const { bus, limits } = gateway;
  const { path, permission } = reportResource;
  const querystring = z.object({ language: runReport.request.shape.language.default('en') });

  app.post(
    `${path}/draft`,
    {
      config: { permission: `${permission}:add` },
      schema: {
        summary: "Draft a definition from a table's columns, without saving it",
        body: z.object({ dataSourceId: recordId, table: z.string().max(128) }),
        response: okSchema(draftReport.reply),
      },
    },
    async ({ caller, body: { dataSourceId, table } }) =>
      ok(await bus.request(draftReport, { access: { ...caller.identity, dataSourceId }, table })),
  );

  app.post(
    `${path}/:id/run`,
    {
      config: { permission: `${permission}:run` },
      schema: {
        summary: 'Run a typed request as the caller, with no model',
        params: idParams,
        querystring,
        body: reportRequestSchema,
        response: okSchema(reportResponseSchema),
      },
    },
    async ({ caller, params, query: { language }, body: request }) => {
      const scope = { ...caller.identity, reportIds: [params.id] };
      return ok(await executeReport(gateway, { scope, request, language }));
    },
  );

  app.post(
    `${path}/:id/explain-change`,
    {
      config: { permission: `${permission}:run` },
      schema: {
        summary: "Split a metric's change between two periods over every dimension, as the caller",
        params: idParams,
        querystring,
        body: changeRequestSchema,
        response: okSchema(explainChange.reply),
      },
    },
    async ({ caller, params, query: { language }, body: request }) => {
      const scope = { ...caller.identity, reportIds: [params.id] };
      return ok(
        await limits.asRun(scope, () => bus.request(explainChange, { scope, request, language })),
      );
    },
  );
}
