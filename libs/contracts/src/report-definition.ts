import { z } from 'zod';

export const grains = ['day', 'week', 'month', 'quarter', 'year'] as const;
export type Grain = (typeof grains)[number];

const phrase = z.string().trim().min(1).max(100);
const phrases = z.array(phrase).max(100);

/** One text, or one for each language: `{en: Region, zh: 地区}`. */
const labelSchema = z.union([
  phrase,
  z
    .record(z.string().max(10), phrase)
    .refine((texts) => Object.keys(texts).length > 0, 'needs at least one language'),
]);
export type Label = z.infer<typeof labelSchema>;

const fieldName = z
  .string()
  .regex(/^\p{L}[\p{L}\p{N}_]{0,39}$/u, 'must be up to 40 letters, digits and underscores');
const identifier = z.string().min(1).max(128);

/** A column of the report's table, or `table.column` for a joined one. */
const columnPath = z.string().min(1).max(257);

const scalarSchema = z.union([z.string().max(500), z.number(), z.boolean()]);
export type Scalar = z.infer<typeof scalarSchema>;

const alternatives = z.union([scalarSchema, z.null(), z.array(scalarSchema).min(1).max(1000)]);

/** A value, any of several, NULL, or comparisons that must all hold. */
export const conditionSchema = z.union([
  alternatives,
  z
    .strictObject({
      not: alternatives.optional(),
      gt: scalarSchema.optional(),
      gte: scalarSchema.optional(),
      lt: scalarSchema.optional(),
      lte: scalarSchema.optional(),
    })
    .refine((tests) => Object.keys(tests).length > 0, 'needs one of not, gt, gte, lt and lte'),
]);
export type Condition = z.infer<typeof conditionSchema>;

const whereSchema = z.record(columnPath, conditionSchema);
export type Where = z.infer<typeof whereSchema>;

const named = { label: labelSchema.optional(), synonyms: phrases.optional() };

const measured = {
  ...named,
  unit: labelSchema.optional(),
  /** Words that only restate the metric's unit or fixed filter, such as "paid". */
  qualifiers: phrases.optional(),
};

const aggregateSchema = z.strictObject({
  ...measured,
  aggregate: z.enum(['sum', 'count', 'countDistinct', 'average', 'min', 'max']),
  /** Only `count` does without it and `expression`. */
  column: columnPath.optional(),
  /** SQL over one row's columns, in place of `column`: `quantity * unit_price * (1 - discount)`. */
  expression: z.string().trim().min(1).max(2000).optional(),
  /** Multiplies `column` row by row, as a quantity does a price. */
  times: columnPath.optional(),
  where: whereSchema.optional(),
  /** What a period without rows means. The default is a gap. */
  missing: z.enum(['gap', 'zero']).optional(),
});
export type Aggregate = z.infer<typeof aggregateSchema>;

const ratioSchema = z.strictObject({
  ...measured,
  aggregate: z.literal('ratio'),
  numerator: fieldName,
  denominator: fieldName,
  percent: z.boolean().optional(),
});

const metricSchema = z.discriminatedUnion('aggregate', [aggregateSchema, ratioSchema]);
export type Metric = z.infer<typeof metricSchema>;

const dimensionSchema = z.strictObject({
  ...named,
  column: columnPath,
  /** Tells apart rows that share a name, such as two customers called Lee. */
  key: columnPath.optional(),
  /** Other words for stored values: `{华东: [East]}`. The values themselves come from the data. */
  values: z.record(z.string().max(500), phrases).optional(),
});
export type Dimension = z.infer<typeof dimensionSchema>;

/** Looks up at most one row of `table` for each row so far. */
const joinSchema = z.strictObject({
  table: identifier,
  /** Needed to join a table twice. */
  as: identifier.optional(),
  /** Each column of `table`, with the earlier column that it equals: `{id: customer_id}`. */
  match: z
    .record(identifier, columnPath)
    .refine((pairs) => Object.keys(pairs).length > 0, 'needs a pair of columns'),
});
export type Join = z.infer<typeof joinSchema>;

const timeSchema = z.strictObject({
  ...named,
  column: columnPath,
  /** The IANA zone in which days and months begin. The default is the data source's. */
  zone: z.string().max(64).optional(),
  /** The zone of the stored times. The default is the data source's. */
  storedIn: z.string().max(64).optional(),
});

function fields<Field extends z.ZodType>(field: Field): z.ZodRecord<typeof fieldName, Field> {
  return z.record(fieldName, field).refine((all) => Object.keys(all).length <= 100, 'is over 100');
}

export const reportDefinitionSchema = z.strictObject({
  ...named,
  description: z.string().max(500).optional(),
  table: identifier,
  joins: z.array(joinSchema).max(12).optional(),
  /** Holds for every metric. */
  where: whereSchema.optional(),
  time: timeSchema.optional(),
  metrics: fields(metricSchema).refine((all) => Object.keys(all).length > 0, 'needs a metric'),
  dimensions: fields(dimensionSchema).optional(),
});
export type ReportDefinition = z.infer<typeof reportDefinitionSchema>;
