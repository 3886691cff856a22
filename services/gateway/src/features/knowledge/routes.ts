import multipart from '@fastify/multipart';
import { hasCode } from '@tallybus/contracts/errors';
import { recordId } from '@tallybus/contracts/ids';
import {
  passageSchema,
  type SearchReply,
  searchKnowledge,
  searchOverridesSchema,
} from '@tallybus/contracts/knowledge';
import { maxQuestionLength } from '@tallybus/contracts/socket-frames';
import { z } from 'zod';
import { changeOwn } from '../../crud/change.ts';
import { idParams } from '../../crud/params.ts';
import { findRecord } from '../../crud/read.ts';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema } from '../../http/envelope.ts';
import { requireWritable } from './access.ts';
import { submitIngestion } from './changes.ts';
import { documentResource } from './document-resource.ts';
import { reparseDocuments, reparseResultSchema } from './service.ts';
import { readUpload, storeUpload, uploadLimits } from './upload.ts';

export function registerKnowledgeRoutes(app: App, gateway: Gateway): void {
  registerIngestionRoutes(app, gateway);
  registerRetrievalRoute(app, gateway);
}

function registerIngestionRoutes(app: App, gateway: Gateway): void {
  void app.register(multipart, { limits: uploadLimits });

  app.post(
    '/system/attach/upload',
    {
      config: { permission: 'system:attach:add' },
      schema: {
        summary:
          'Add a document from the form fields knowledgeId, file and autoParse; gives its id',
        response: okSchema(z.string()),
      },
    },
    async (request) => {
      const upload = await readUpload(request);
      return ok(await changeOwn(gateway, request.caller, (change) => storeUpload(change, upload)));
    },
  );

  app.post(
    '/system/attach/parse/:id',
    {
      config: { permission: 'system:attach:edit' },
      schema: {
        summary: 'Start parsing a document',
        params: idParams,
        response: okSchema(z.null()),
      },
    },
    async ({ caller, params }) => {
      await changeOwn(gateway, caller, async (change) => {
        const document = await findRecord(change.db, documentResource, caller.identity, params.id);
        await requireWritable(change, document.knowledgeId);
        await submitIngestion(change, [document.id], 'parse');
      });
      return ok(null);
    },
  );

  app.post(
    '/system/attach/reparse/knowledge/:id',
    {
      config: { permission: 'system:attach:edit' },
      schema: {
        summary: "Parse all of a base's documents, but those being parsed now",
        params: idParams,
        response: okSchema(reparseResultSchema),
      },
    },
    async ({ caller, params }) =>
      ok(await changeOwn(gateway, caller, (change) => reparseDocuments(change, params.id))),
  );
}

function registerRetrievalRoute(app: App, { bus }: Gateway): void {
  app.post(
    '/system/fragment/retrieval',
    {
      config: { permission: 'system:fragment:list' },
      schema: {
        summary: 'Search a base; `warning` tells of a model that failed',
        body: searchOverridesSchema.extend({
          knowledgeId: recordId,
          query: z.string().max(maxQuestionLength).nullish(),
        }),
        response: okSchema(z.array(passageSchema)),
      },
    },
    async ({ caller: { identity }, body: { knowledgeId, query, ...overrides } }) => {
      const { passages, setback } = await bus
        .request(searchKnowledge, { identity, knowledgeId, query: query ?? '', overrides })
        .catch((error: unknown): SearchReply => {
          // As in RuoYi, an unknown base has no chunks.
          if (hasCode(error, 'not_found')) return { passages: [] };
          throw error;
        });
      return { ...ok(passages), ...(setback && { msg: setback.message, warning: setback }) };
    },
  );
}
