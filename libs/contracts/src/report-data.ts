import { z } from 'zod';

export const columnSchema = z.object({
  name: z.string(),
  type: z.enum([
    'integer',
    'decimal',
    'float',
    'boolean',
    'text',
    'date',
    'datetime',
    'time',
    'json',
    'binary',
  ]),
  unit: z.string().optional(),
  /** Its values can be summed across rows, as sums and counts can. Absent if that is unknown. */
  additive: z.boolean().optional(),
});
export type Column = z.infer<typeof columnSchema>;

/** BIGINT, DECIMAL, dates and times are strings, exactly as the database shows them. */
export const cellSchema = z.union([z.string(), z.number(), z.boolean(), z.null()]);
export type Cell = z.infer<typeof cellSchema>;

export const checkSchema = z.object({
  code: z.string(),
  status: z.enum(['passed', 'warning', 'not_run']),
  message: z.string(),
});
export type Check = z.infer<typeof checkSchema>;

export const annotationSchema = z.object({ code: z.string(), message: z.string() });
export type Annotation = z.infer<typeof annotationSchema>;

export const reportDataSchema = z.object({
  id: z.string(),
  columns: z.array(columnSchema),
  /** Arrays, so that equal column names survive. Fewer than `rowCount` in a first page. */
  rows: z.array(z.array(cellSchema)),
  rowCount: z.int(),
  /** The query had more rows than `rowCount`. */
  truncated: z.boolean(),
  /** The cap that cut the result, in words. */
  truncatedBy: z.string().optional(),
  /** A LIMIT, an OFFSET or a condition on an aggregate or a rank may have excluded rows. */
  partial: z.boolean().optional(),
  sql: z.string(),
  /** The conditions that shaped the rows, in words or as SQL. */
  filters: z.array(z.string()),
  /** An ISO 8601 instant. */
  queriedAt: z.string(),
  /** How a governed report read the question: metric, unit, filters and period, as plain text. */
  reading: z.string().optional(),
  /** The rows came from the user or a tool, not from a query. */
  supplied: z.boolean().optional(),
  /** The checks that apply to this query. Absent if the result was not checked. */
  checks: z.array(checkSchema).optional(),
  /** Facts that a reader needs and that are no fault, such as a tie that a LIMIT cut. */
  annotations: z.array(annotationSchema).optional(),
});
export type ReportData = z.infer<typeof reportDataSchema>;
