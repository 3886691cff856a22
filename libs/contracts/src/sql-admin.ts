import { z } from 'zod';
import { dataAccessSchema, policySchema, relationshipSchema } from './data-access.ts';
import { defineBroadcast, defineRequest } from './subject.ts';

// The gateway sends these only for callers who may manage data sources.

/** A source that need not be saved yet. */
const connectionSchema = z.object({
  url: z.string(),
  username: z.string(),
  sealedPassword: z.string().nullable(),
  timezone: z.string().nullable(),
  trusted: z.boolean(),
  allowedTables: z.array(z.string()),
  allowedCredentialColumns: z.array(z.string()).optional(),
});
export type SourceConnection = z.infer<typeof connectionSchema>;

/** Connects anew. Fails as `source_unavailable`, with the reason. */
export const testSource = defineRequest({
  name: 'tallybus.sql.test',
  request: z.object({ source: connectionSchema }),
  reply: z.object({
    /** Such as `MariaDB 10.11`. */
    version: z.string(),
    tables: z.array(z.string()),
    /** Allowed tables that the account does not see. */
    missingTables: z.array(z.string()),
    /** As `table.column`: those of allowed tables that are not in `allowedCredentialColumns`. */
    hiddenCredentialColumns: z.array(z.string()),
    canWrite: z.boolean(),
    /** The time zone in which queries run. */
    timezone: z.string(),
    /** The URL's `serverTimezone`, else the server's own time zone. */
    serverTimezone: z.string(),
    timezoneMismatch: z.boolean(),
  }),
  idempotent: true,
});
export type SourceTest = z.infer<typeof testSource.reply>;

const policyGapSchema = z.object({
  table: z.string(),
  message: z.string(),
});
export type PolicyGap = z.infer<typeof policyGapSchema>;

/** Fails as `invalid_request` if a policy or a relationship does not fit the database. */
export const checkPolicies = defineRequest({
  name: 'tallybus.sql.check-policies',
  request: z.object({
    source: connectionSchema,
    policies: z.array(policySchema),
    relationships: z.array(relationshipSchema),
  }),
  /** Allowed tables that the policies withhold, and views that show a filtered table whole. */
  reply: z.object({ unfiltered: z.array(policyGapSchema) }),
  idempotent: true,
});

const catalogueTableSchema = z.object({
  name: z.string(),
  kind: z.enum(['table', 'view']),
  comment: z.string(),
  allowed: z.boolean(),
  columns: z.array(z.object({ name: z.string(), type: z.string(), comment: z.string() })),
  credentialColumns: z.array(z.string()),
  primaryKey: z.array(z.string()),
  foreignKeys: z.array(
    z.object({ columns: z.array(z.string()), table: z.string(), references: z.array(z.string()) }),
  ),
});

/** Every table and column, and no values. Raising `catalogueVersion` refreshes all replicas. */
export const sourceCatalog = defineRequest({
  name: 'tallybus.sql.catalogue',
  request: z.object({ tenantId: z.string(), dataSourceId: z.string() }),
  reply: z.object({ version: z.string(), tables: z.array(catalogueTableSchema) }),
  idempotent: true,
});

/** Lets every replica profile the source before its first question. */
export const sourceSaved = defineBroadcast({
  name: 'tallybus.notice.source',
  notice: z.object({ dataSourceId: z.string() }),
});

const pendingSourceSchema = connectionSchema.extend({
  policies: z.array(policySchema),
  relationships: z.array(relationshipSchema),
  maxRows: z.int(),
  timeoutSeconds: z.int(),
});

/** Who checks something against which source. The gateway sends it only for a caller who saves. */
export const sourceCheckSchema = z.object({
  access: dataAccessSchema,
  /** The source as a transaction that is still open has it, if that is not how it is stored. */
  pendingSource: pendingSourceSchema.optional(),
});
export type SourceCheck = z.infer<typeof sourceCheckSchema>;

/** Fails as the query would, if the guard or the server refuses it. It reads no rows. */
export const checkSql = defineRequest({
  name: 'tallybus.sql.check',
  request: sourceCheckSchema.extend({ sql: z.string() }),
  reply: z.object({}),
  idempotent: true,
});
