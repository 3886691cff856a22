import { TallybusError } from '@tallybus/contracts/errors';
import { raiseHistoryVersion } from '@tallybus/store/history-version';
import { removeRuns } from '@tallybus/store/remove-runs';
import { runs } from '@tallybus/store/tables/runs';
import { inArray } from 'drizzle-orm';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { getSortKeys, type ListQuery, listQuerySchema } from '../../crud/listing.ts';
import { idParams, idsParams } from '../../crud/params.ts';
import { findRecord } from '../../crud/read.ts';
import { buildSheet, sendWorkbook } from '../../crud/workbook.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema, page, pageSchema } from '../../http/envelope.ts';
import { stopRuns } from '../runs/stop-runs.ts';
import {
  listMessages,
  type Message,
  messageFilters,
  messageSchema,
  readMessages,
} from './messages.ts';
import { sessionResource } from './resource.ts';
import { readTranscript, turnSchema } from './transcript.ts';

const querystring = listQuerySchema(messageFilters);
const ordering = {
  sortable: { id: runs.number, createTime: runs.number },
  order: { by: runs.number },
};

async function requireOwnMessages(caller: Caller, ids: string[]): Promise<Message[]> {
  const messages = await readMessages(caller, ids.map(Number));
  const missingId = ids.find((id) => !messages.some((message) => message.id === id));
  if (missingId) throw new TallybusError('not_found', `There is no message ${missingId}.`);
  return messages;
}

export function registerMessageRoutes(app: App, gateway: Gateway): void {
  const listSortedMessages = (caller: Caller, query: ListQuery) =>
    listMessages(caller, query, getSortKeys(ordering, query)[0]?.descending ?? false);

  app.get(
    '/system/session/:id/turns',
    {
      config: { permission: 'system:message:list' },
      schema: {
        summary: "A session's latest runs, oldest first, each with its answer in parts",
        params: idParams,
        querystring: z.object({ last: z.coerce.number().int().min(1).max(20_000).default(100) }),
        response: pageSchema(turnSchema),
      },
    },
    async ({ caller, params, query }) => {
      const { rows, total } = await readTranscript(caller, params.id, query.last);
      if (total === 0)
        await findRecord(gateway.store.db, sessionResource, caller.identity, params.id);
      return page(rows, total);
    },
  );

  app.get(
    '/system/message/list',
    {
      config: { permission: 'system:message:list' },
      schema: {
        summary: 'Your messages, oldest first',
        querystring,
        response: pageSchema(messageSchema),
      },
    },
    async ({ query, caller }) => {
      const { rows, total } = await listSortedMessages(caller, query);
      return page(rows, total);
    },
  );

  app.get(
    '/system/message/:id',
    {
      config: { permission: 'system:message:query' },
      schema: { summary: 'Read one message', params: idParams, response: okSchema(messageSchema) },
    },
    async ({ params, caller }) => ok((await requireOwnMessages(caller, [params.id]))[0] as Message),
  );

  app.delete(
    '/system/message/:ids',
    {
      config: { permission: 'system:message:remove' },
      schema: {
        summary: 'Delete the turns of these messages: question, answer and results',
        params: idsParams,
        response: okSchema(z.null()),
      },
    },
    async ({ params, caller }) => {
      const messages = await requireOwnMessages(caller, params.ids);
      const runCondition = inArray(
        runs.id,
        messages.map(({ runId }) => runId),
      );
      await stopRuns(gateway, caller.identity, runCondition);
      await gateway.store.db.transaction(async (db) => {
        await removeRuns(db, runCondition);
        await raiseHistoryVersion(db, [caller.identity]);
      });
      return ok(null);
    },
  );

  app.post(
    '/system/message/export',
    {
      config: { permission: 'system:message:export' },
      schema: { summary: 'Export your messages as xlsx', body: querystring.nullish() },
    },
    async ({ body, caller }, reply) => {
      const { rows } = await listSortedMessages(caller, { ...body, pageSize: undefined });
      return sendWorkbook(reply, buildSheet('message', messageSchema), rows);
    },
  );
}
