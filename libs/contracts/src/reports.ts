import { z } from 'zod';
import { chartSpecSchema } from './chart.ts';
import { dataAccessSchema } from './data-access.ts';
import { identitySchema } from './identity.ts';
import { cellSchema } from './report-data.ts';
import { reportDefinitionSchema } from './report-definition.ts';
import { reportRequestSchema } from './report-request.ts';
import { resultWithSnapshotsSchema } from './sql.ts';
import { sourceCheckSchema } from './sql-admin.ts';
import { defineRequest } from './subject.ts';

/** Who asks, and the reports that they choose from. Each report names its own data source. */
export const reportScopeSchema = identitySchema.extend({
  agentId: z.string().optional(),
  reportIds: z.array(z.string()),
});
export type ReportScope = z.infer<typeof reportScopeSchema>;

/** What a prompt needs to know in order to fill in a request. */
export const describeReports = defineRequest({
  name: 'tallybus.sql.reports',
  request: z.object({ scope: reportScopeSchema }),
  reply: z.object({ description: z.string() }),
  idempotent: true,
});

/** Gives a request only when every word is accounted for and one reading exists. */
export const readQuestion = defineRequest({
  name: 'tallybus.sql.read-question',
  request: z.object({
    scope: reportScopeSchema,
    question: z.string(),
    /** The request that a follow-up changes. */
    previous: reportRequestSchema.optional(),
    /** Whether to write `guidance`, which costs queries and is of no use when a model is next. */
    guide: z.boolean(),
  }),
  reply: z.object({
    request: reportRequestSchema.optional(),
    /** Only the chart differs from `previous`, so its rows can be drawn again. */
    redraw: z.boolean().optional(),
    /** Markdown: why there is no request, what can be asked, and how to add a model. */
    guidance: z.string().optional(),
    /** The access behind the values and dates that `guidance` quotes. */
    stamps: resultWithSnapshotsSchema.shape.stamps,
  }),
  idempotent: true,
});
export type QuestionReading = z.infer<typeof readQuestion.reply>;

/** Fails as `report_invalid`, with a message from which a model can repair the request. */
export const runReport = defineRequest({
  name: 'tallybus.sql.run-report',
  request: z.object({
    scope: reportScopeSchema,
    request: reportRequestSchema,
    language: z.enum(['en', 'zh']),
    runId: z.string().optional(),
    /** A stored result of the same request, to be charted in place of a new query. */
    resultId: z.string().optional(),
  }),
  reply: resultWithSnapshotsSchema.extend({
    /** The request with its report and dates filled in. */
    request: reportRequestSchema,
    chart: chartSpecSchema.optional(),
    /** Set when nothing matched: plain text that gives the dates that have data. */
    noData: z.string().optional(),
  }),
  idempotent: true,
});
export type ReportAnswer = z.infer<typeof runReport.reply>;

export const changeRequestSchema = z.strictObject({
  /** The default is the report's first metric. */
  metric: z.string().max(100).optional(),
  period: reportRequestSchema.shape.period.unwrap(),
  compare: reportRequestSchema.shape.compare.unwrap().default('previous_period'),
  filters: reportRequestSchema.shape.filters,
});

/** Amounts are exact decimals, as strings. */
const changeContributionSchema = z.object({
  dimension: z.string(),
  value: cellSchema,
  change: z.string(),
  /** For a ratio or an average: the parts of `change` due to the group's weight and to its own ratio. */
  mix: z.string().optional(),
  rate: z.string().optional(),
  /** Stands for all of the dimension's values that are not listed. */
  isRemainder: z.boolean().optional(),
});
export type ChangeContribution = z.infer<typeof changeContributionSchema>;

export const explainChange = defineRequest({
  name: 'tallybus.sql.explain-change',
  request: runReport.request
    .pick({ scope: true, language: true })
    .extend({ request: changeRequestSchema }),
  reply: z.object({
    current: z.string(),
    previous: z.string(),
    change: z.string(),
    contributions: z.array(changeContributionSchema),
    /** Whether each dimension's contributions sum to `change`. With a distinct count they do not. */
    additive: z.boolean(),
    reading: z.string(),
  }),
  idempotent: true,
});
export type ChangeExplanation = z.infer<typeof explainChange.reply>;

/** Fails as `report_invalid`, naming everything that does not fit the live schema. */
export const checkReport = defineRequest({
  name: 'tallybus.sql.check-report',
  request: sourceCheckSchema.extend({ definition: reportDefinitionSchema }),
  reply: z.object({}),
  idempotent: true,
});

export const draftReport = defineRequest({
  name: 'tallybus.sql.draft-report',
  request: z.object({ access: dataAccessSchema, table: z.string() }),
  reply: z.object({ definition: reportDefinitionSchema }),
  idempotent: true,
});
