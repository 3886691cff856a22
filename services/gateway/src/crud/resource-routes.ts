import { recordId } from '@tallybus/contracts/ids';
import { z } from 'zod';
import type { Caller } from '../auth/caller.ts';
import type { App, Gateway } from '../gateway.ts';
import { type Envelope, ok, okSchema, page, pageSchema } from '../http/envelope.ts';
import { type Change, changeOwn, changeTenant } from './change.ts';
import { revisionField } from './fields.ts';
import { listQuerySchema } from './listing.ts';
import { idParams, idsParams } from './params.ts';
import { createLister, findRecord } from './read.ts';
import type { Resource, Warning } from './resource.ts';
import { createRecord, removeRecords, updateRecord } from './save.ts';
import { createSerializer, viewSchema } from './view.ts';
import { buildSheet, sendWorkbook } from './workbook.ts';

declare module 'fastify' {
  interface FastifySchema {
    summary?: string;
    /** For the API's document, where the handler and not `body` validates the fields. */
    documentedBody?: z.ZodType;
  }
}

export function registerResourceRoutes(app: App, gateway: Gateway, resource: Resource): void {
  registerReadRoutes(app, gateway, resource);
  registerWriteRoutes(app, gateway, resource);
}

function registerReadRoutes(app: App, gateway: Gateway, resource: Resource): void {
  const { store } = gateway;
  const { name, path, permission } = resource;
  const [record, view, list] = [
    viewSchema(resource),
    createSerializer(resource),
    createLister(resource),
  ];
  const querystring = listQuerySchema(resource);

  app.get(
    `${path}/list`,
    {
      config: { permission: `${permission}:list` },
      schema: { summary: `List ${name} records`, querystring, response: pageSchema(record) },
    },
    async ({ caller, query }) => {
      const { rows, total } = await list(caller, query);
      return page(rows, total);
    },
  );

  app.get(
    `${path}/:id`,
    {
      config: { permission: `${permission}:query` },
      schema: { summary: `Read one ${name}`, params: idParams, response: okSchema(record) },
    },
    async ({ caller, params }) =>
      ok(await view(await findRecord(store.db, resource, caller.identity, params.id), caller)),
  );

  app.post(
    `${path}/export`,
    {
      config: { permission: `${permission}:export` },
      schema: { summary: `Export ${name} records as xlsx`, body: querystring.nullish() },
    },
    async ({ caller, body }, reply) => {
      const { rows } = await list(caller, { ...body, pageSize: undefined });
      return sendWorkbook(reply, resource.sheet ?? buildSheet(name, record), rows);
    },
  );
}

function registerWriteRoutes(app: App, gateway: Gateway, resource: Resource): void {
  const { name, path, permission, fields } = resource;
  const runChange = resource.owned ? changeOwn : changeTenant;
  const clear = z.array(fields.keyof()).nullish().describe('Fields to reset to their defaults');
  const updateSchema = z.looseObject({ id: recordId, revision: revisionField, clear });
  const resolveIdAlias = (body: unknown): unknown =>
    resource.idAlias ? { id: Object(body)[resource.idAlias], ...Object(body) } : body;
  const optionalFields = Object.entries(fields.shape).map(([field, schema]) => [
    field,
    (schema instanceof z.ZodDefault ? (schema.unwrap() as z.ZodType) : schema).nullish(),
  ]);

  async function runSave<Data>(
    caller: Caller,
    work: (change: Change) => Promise<Data>,
  ): Promise<Envelope<Data> & { warnings?: Warning[] }> {
    const warnings: Warning[] = [];
    const data = await runChange(gateway, caller, (change) => work({ ...change, warnings }));
    if (warnings.length === 0) return ok(data);
    return { ...ok(data), msg: warnings.map(({ message }) => message).join(' '), warnings };
  }

  app.post(
    path,
    {
      config: { permission: `${permission}:add` },
      schema: {
        summary: `Create one ${name}; gives its id`,
        body: z.looseObject({}),
        documentedBody: fields,
        response: okSchema(z.string()),
      },
    },
    ({ caller, body }) => runSave(caller, (change) => createRecord(change, resource, body)),
  );

  app.put(
    path,
    {
      config: { permission: `${permission}:edit` },
      schema: {
        summary: `Edit one ${name}; null and absent fields stay as they are`,
        body: z.preprocess(resolveIdAlias, updateSchema),
        documentedBody: z.object({ ...updateSchema.shape, ...Object.fromEntries(optionalFields) }),
        response: okSchema(z.null()),
      },
    },
    async ({ caller, body }) => {
      const edit = { id: body.id, revision: body.revision, body, clear: body.clear ?? [] };
      return runSave(caller, (change) => updateRecord(change, resource, edit).then(() => null));
    },
  );

  app.delete(
    `${path}/:ids`,
    {
      config: { permission: `${permission}:remove` },
      schema: {
        summary: `Delete ${name} records, all or none`,
        params: idsParams,
        response: okSchema(z.null()),
      },
    },
    async ({ caller, params }) => {
      await resource.settle?.(params.ids, gateway, caller);
      await runChange(gateway, caller, (change) => removeRecords(change, resource, params.ids));
      return ok(null);
    },
  );
}
