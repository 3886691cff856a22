import { appliedSchema, documentSchema } from '@tallybus/contracts/documents';
import { z } from 'zod';
import type { App, Gateway } from '../../gateway.ts';
import { ok, okSchema } from '../../http/envelope.ts';
import { applyDocuments } from './apply-documents.ts';
import { exportDocuments } from './export-documents.ts';

const maxBodyBytes = 8 * 1024 * 1024;
const maxDocuments = 5000;

export function registerConfigFileRoutes(app: App, gateway: Gateway): void {
  app.post(
    '/agent/config/apply',
    {
      config: { permission: 'agent:config:apply' },
      bodyLimit: maxBodyBytes,
      schema: {
        summary: 'Create or edit the records that documents describe, all or none',
        body: z.strictObject({
          documents: z.array(documentSchema).max(maxDocuments),
          dryRun: z.boolean().default(false),
        }),
        response: okSchema(appliedSchema),
      },
    },
    async ({ caller, body }) => ok(await applyDocuments(gateway, caller, body)),
  );

  app.get(
    '/agent/config/export',
    {
      config: { permission: 'agent:config:export' },
      schema: {
        summary: 'Sources, examples, reports, workflows and agents as documents, without secrets',
        response: okSchema(z.array(documentSchema)),
      },
    },
    async ({ caller }) => ok(await exportDocuments(gateway.store.db, caller)),
  );
}
