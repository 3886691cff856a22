import { z } from 'zod';
import { accessValueSetSchema } from './access-values.ts';
import { identitySchema } from './identity.ts';

/** Who reads which source, and through which agent, whose allowlist narrows the source's. */
export const dataAccessSchema = identitySchema.extend({
  dataSourceId: z.string(),
  agentId: z.string().optional(),
});
export type DataAccess = z.infer<typeof dataAccessSchema>;

/** The part of the resolved relationship graph through which a table inherited row filters. */
const inheritanceSnapshotSchema = z.object({
  kind: z.enum(['table', 'view']),
  /** A hash of each relationship on a path to a filter. */
  relationships: z.array(z.string()),
  /** The fingerprint of each filtered ancestor's filters, by a hash of its name. */
  filters: z.record(z.string(), z.string()),
});
export type InheritanceSnapshot = z.infer<typeof inheritanceSnapshotSchema>;

/** What a user could see of one table when it was read. Whatever is built on the rows keeps it. */
export const accessSnapshotSchema = z.object({
  dataSourceId: z.string(),
  agentId: z.string().optional(),
  table: z.string(),
  fingerprint: z.string(),
  inherited: inheritanceSnapshotSchema.optional(),
  /** What the subqueries of the table's row filters, own and inherited, returned. */
  accessValues: z.array(accessValueSetSchema).optional(),
  /** The credential columns that an administrator had allowed. */
  credentialColumns: z.array(z.string()).optional(),
});
export type AccessSnapshot = z.infer<typeof accessSnapshotSchema>;

export const policySchema = z.object({
  table: z.string().min(1).max(128),
  hiddenColumns: z.array(z.string().min(1).max(128)).default([]),
  rowFilter: z.string().max(4000).optional(),
  exemptRoles: z.array(z.string()).default([]),
  ignoreBasePolicies: z
    .boolean()
    .optional()
    .describe(
      'For a view: show it to every user even if it bypasses the policies of the tables that it reads',
    ),
});
export type Policy = z.infer<typeof policySchema>;

/** An administrator's words for a table, or for one of its columns, in place of its comment. */
export const descriptionSchema = z.object({
  table: z.string().min(1).max(128),
  column: z.string().min(1).max(128).optional(),
  description: z.string().min(1).max(500),
});
export type Description = z.infer<typeof descriptionSchema>;

const attributeValue = z.union([z.string().max(500), z.number(), z.boolean()]);

/** What a row filter reads as `:user.<name>`. */
export const userAttributesSchema = z.record(
  z.string().max(64),
  z.union([attributeValue, z.array(attributeValue).max(1000)]),
);
export type UserAttributes = z.infer<typeof userAttributesSchema>;

const columnList = z
  .string()
  .trim()
  .max(2000)
  .regex(/^.+\.[^.]+$/, 'must be table.column, or table.column1,column2 for a composite key');

/** Adds a relationship to those that foreign keys and column names give, or overrides one. */
export const relationshipSchema = z.object({
  from: columnList.describe('The referencing column, such as `orders.customer_id`'),
  to: columnList.describe('The referenced column, such as `customers.id`'),
  enabled: z.boolean().default(true).describe('False if the columns are not related at all'),
  propagateFilters: z
    .boolean()
    .default(true)
    .describe('Whether the row filters of `to` also restrict `from`'),
});
export type RelationshipSetting = z.infer<typeof relationshipSchema>;
