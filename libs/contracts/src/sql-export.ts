import { z } from 'zod';
import { identitySchema } from './identity.ts';
import { defineRequest } from './subject.ts';

export const exportFormatSchema = z.enum(['csv', 'xlsx']);

/** Begins a file. It replies once the query has given a row, so most failures show here. */
export const openExport = defineRequest({
  name: 'tallybus.sql.export',
  request: z.object({
    identity: identitySchema,
    resultId: z.string(),
    format: exportFormatSchema,
    /** Whether to run a truncated result's query again, for all of its rows. */
    whole: z.boolean(),
  }),
  /** `instance` addresses the replica that holds the export. */
  reply: z.object({ exportId: z.string(), instance: z.string() }),
  idempotent: true,
});

/** The next part of the file, in base64, or null at its end. Rows flow only as parts are taken. */
export const readExport = defineRequest({
  name: 'tallybus.sql.export-read',
  request: z.object({ exportId: z.string() }),
  reply: z.object({ part: z.string().nullable() }),
  idempotent: false,
});

export const closeExport = defineRequest({
  name: 'tallybus.sql.export-close',
  request: z.object({ exportId: z.string() }),
  reply: z.object({}),
  idempotent: true,
});
