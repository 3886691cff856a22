import { z } from 'zod';
import { policySchema, relationshipSchema } from './data-access.ts';
import { recordId } from './ids.ts';
import { defineRequest } from './subject.ts';

/** The body of `POST /agent/datasource/{id}/policy-preview`. A list left out is the stored one. */
export const policyPreviewRequestSchema = z.object({
  userId: recordId.optional().describe('Without it, a user who is exempt from no policy'),
  policies: z.array(z.strictObject(policySchema.shape)).max(2000).optional(),
  relationships: z.array(z.strictObject(relationshipSchema.shape)).max(20_000).optional(),
});
export type PolicyPreviewRequest = z.input<typeof policyPreviewRequestSchema>;

/** Why a relationship does not simply propagate row filters. */
export const nonPropagationReasonSchema = z.enum([
  /** Configured with `enabled: false`. */
  'disabled',
  /** Configured with `propagateFilters: false`. */
  'turned_off',
  /** Off by default; a configured entry turns it on. */
  'self_reference',
  'audit_column',
  /** The column's name fits several tables. If one is filtered, `fromTable` is withheld. */
  'ambiguous',
  /** It is part of a cycle. If a filter reaches the cycle, its tables are withheld. */
  'cycle',
]);
export type NonPropagationReason = z.infer<typeof nonPropagationReasonSchema>;

/** `from` and `to` are written as in the source's `relationships` field, and identify it. */
const relationshipKeySchema = z.object({ from: z.string(), to: z.string() });

export const resolvedRelationshipSchema = relationshipKeySchema.extend({
  fromTable: z.string(),
  toTable: z.string(),
  /** `configured` only if neither a foreign key nor a column name gives it. */
  origin: z.enum(['foreign_key', 'column_name', 'configured']),
  enabled: z.boolean(),
  propagates: z.boolean(),
  /** Set whenever `propagates` is false. */
  reason: nonPropagationReasonSchema.optional(),
});
export type ResolvedRelationship = z.infer<typeof resolvedRelationshipSchema>;

const inheritedFilterSchema = z.object({
  /** The table whose policy has the filter. */
  table: z.string(),
  rowFilter: z.string(),
  exemptRoles: z.array(z.string()),
  /** The shortest path, from the inheriting table to `table`. */
  through: z.array(relationshipKeySchema),
});
export type InheritedFilter = z.infer<typeof inheritedFilterSchema>;

const tablePreviewSchema = z.object({
  table: z.string(),
  /** The row filters of its own policies. With `userId`, only those that apply to that user. */
  ownFilters: z.array(z.string()),
  inheritedFilters: z.array(inheritedFilterSchema),
  /** Why the table cannot be queried at all, as an English clause. */
  withheldReason: z.string().optional(),
  /** With `userId`. Both are absent if counting failed or timed out; `countError` then says so. */
  visibleRowCount: z.number().optional(),
  totalRowCount: z.number().optional(),
  countError: z.string().optional(),
});
export type TablePreview = z.infer<typeof tablePreviewSchema>;

export const policyPreviewSchema = z.object({
  /** Those that start at an allowed table or at one of its ancestors, and every configured one. */
  relationships: z.array(resolvedRelationshipSchema),
  /** Every allowed table that exists. */
  tables: z.array(tablePreviewSchema),
});
export type PolicyPreview = z.infer<typeof policyPreviewSchema>;

/** Fails as `invalid_request` if a policy or a relationship does not fit the database. */
export const previewPolicies = defineRequest({
  name: 'tallybus.sql.preview-policies',
  request: policyPreviewRequestSchema.extend({ tenantId: z.string(), dataSourceId: z.string() }),
  reply: policyPreviewSchema,
  idempotent: true,
});
