import { z } from 'zod';
import { accessSnapshotSchema, dataAccessSchema } from './data-access.ts';
import { cellSchema, reportDataSchema } from './report-data.ts';
import { defineRequest } from './subject.ts';

/** A stored value that `words` of the question may refer to. */
const valueMatchSchema = z.object({
  words: z.string(),
  table: z.string(),
  column: z.string(),
  value: z.string(),
});
export type ValueMatch = z.infer<typeof valueMatchSchema>;

const literalAnnotationSchema = z.object({ literal: z.string(), message: z.string() });
export type LiteralAnnotation = z.infer<typeof literalAnnotationSchema>;

/** What a prompt needs to know of a source in order to write SQL for one question. */
export const describeSource = defineRequest({
  name: 'tallybus.sql.describe',
  request: z.object({
    access: dataAccessSchema,
    question: z.string(),
    /** Lowers the token budget of `schema`. */
    schemaTokens: z.int().min(0).optional(),
  }),
  reply: z.object({
    /** Such as `MariaDB 10.11`. */
    dialect: z.string(),
    timezone: z.string(),
    maxRows: z.int(),
    /** Compact definitions of all visible tables, or of those relevant to the question. */
    schema: z.string(),
    /** How many visible tables `schema` leaves out. */
    omittedTables: z.int(),
    /** Lines that explain the column profiles in `schema`. */
    legend: z.array(z.string()),
    valueMatches: z.array(valueMatchSchema),
    examples: z.array(z.object({ question: z.string(), sql: z.string() })),
    /** For the tables whose values may stand in `schema`, `valueMatches` or `examples`. */
    stamps: z.array(accessSnapshotSchema),
  }),
  idempotent: true,
});
export type SourceDescription = z.infer<typeof describeSource.reply>;

export const listTables = defineRequest({
  name: 'tallybus.sql.tables',
  request: z.object({ access: dataAccessSchema }),
  reply: z.object({
    tables: z.array(
      z.object({ name: z.string(), kind: z.enum(['table', 'view']), comment: z.string() }),
    ),
  }),
  idempotent: true,
});

export const describeTable = defineRequest({
  name: 'tallybus.sql.table',
  request: z.object({
    access: dataAccessSchema,
    table: z.string(),
    /** Adds column profiles. Whatever is then built on the definition must keep its stamps. */
    withValues: z.boolean().default(false),
  }),
  reply: z.object({ definition: z.string(), stamps: z.array(accessSnapshotSchema) }),
  idempotent: true,
});

export const resultWithSnapshotsSchema = z.object({
  result: reportDataSchema,
  stamps: z.array(accessSnapshotSchema),
});
export type ResultWithSnapshots = z.infer<typeof resultWithSnapshotsSchema>;

/** Guards and runs one SELECT. The result is stored before the reply is sent. */
export const executeSql = defineRequest({
  name: 'tallybus.sql.execute',
  request: z.object({
    access: dataAccessSchema,
    sql: z.string(),
    /** Values for the `?` placeholders, in order. */
    parameters: z.array(cellSchema).optional(),
    /** Column name and unit, for the result's columns. */
    units: z.array(z.tuple([z.string(), z.string()])).optional(),
    /** Each `message` annotates the result if `sql` has its `literal` as a string. */
    literalAnnotations: z.array(literalAnnotationSchema).optional(),
    /** The access behind the values that `literalAnnotations` quote. */
    annotationSnapshots: z.array(accessSnapshotSchema).optional(),
    runId: z.string().optional(),
  }),
  reply: resultWithSnapshotsSchema,
  idempotent: true,
});
