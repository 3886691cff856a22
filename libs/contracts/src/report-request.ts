import { z } from 'zod';
import { chartSpecSchema } from './chart.ts';
import { recordId } from './ids.ts';
import { conditionSchema } from './report-definition.ts';

const name = z.string().max(100);

/** Calendar days in the report's zone. `to` is the first day that is left out. */
export const periodSchema = z.strictObject({
  from: z.iso.date().optional(),
  to: z.iso.date().optional(),
});
export type Period = z.infer<typeof periodSchema>;

const orderSchema = z.strictObject({ by: name, direction: z.enum(['asc', 'desc']).optional() });
export type Order = z.infer<typeof orderSchema>;

/** Strict, because a misspelled filter that was ignored would give a wrong number. */
export const reportRequestSchema = z.strictObject({
  /** May be left out when there is only one report to choose from. */
  reportId: recordId.optional(),
  /** The default is the report's first metric. */
  metrics: z.array(name).max(20).optional(),
  /** The report's dimensions, and at most one of day, week, month, quarter and year. */
  dimensions: z.array(name).max(6).optional(),
  /** Dates, or words such as `2026-08`, `Q3 2026` and `last month`. */
  period: z.union([periodSchema, z.string().max(100)]).optional(),
  /** By the name of a dimension or a metric. */
  filters: z.record(name, conditionSchema).optional(),
  order: z.union([z.array(orderSchema).max(6), orderSchema.transform((one) => [one])]).optional(),
  top: z.int().min(1).max(1000).optional(),
  compare: z.enum(['previous_period', 'previous_year']).optional(),
  /** Code chooses whatever is left out. */
  chart: z
    .union([chartSpecSchema.partial(), chartSpecSchema.shape.type.transform((type) => ({ type }))])
    .pipe(chartSpecSchema.partial())
    .optional(),
});
export type ReportRequest = z.output<typeof reportRequestSchema>;
