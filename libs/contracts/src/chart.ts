import { z } from 'zod';
import { reportDataSchema } from './report-data.ts';
import { defineRequest } from './subject.ts';

const columnName = z.string().max(256);
const caption = z.string().max(300);

/** Names columns and never holds values: code binds the rows. */
export const chartSpecSchema = z.object({
  type: z.enum(['bar', 'line', 'area', 'pie', 'scatter', 'heatmap', 'number']),
  /** Only a `number` chart does without it. */
  x: columnName.optional(),
  y: z.array(columnName).min(1).max(20),
  /** Splits the rows into one series per value; a heatmap's second axis. */
  series: columnName.optional(),
  /** Names each point of a scatter chart. */
  label: columnName.optional(),
  title: caption.optional(),
  subtitle: caption.optional(),
  unit: caption.optional(),
  horizontal: z.boolean().optional(),
  stacked: z.union([z.boolean(), z.literal('percent')]).optional(),
  y2: z
    .object({
      columns: z.array(columnName).min(1).max(20),
      type: z.enum(['bar', 'line']).optional(),
      unit: caption.optional(),
    })
    .optional(),
  /** Keeps the largest N. The rest of an additive column is summed, so that shares stay true. */
  top: z.int().min(1).max(1000).optional(),
});
export type ChartSpec = z.infer<typeof chartSpecSchema>;

/** Pure JSON for ECharts. */
export const chartOptionSchema = z.record(z.string(), z.unknown());
export type ChartOption = z.infer<typeof chartOptionSchema>;

/** Fails as `chart_invalid`, with a message from which a model can repair the spec. */
export const bindChart = defineRequest({
  name: 'tallybus.chart.bind',
  request: z.object({ spec: chartSpecSchema, result: reportDataSchema }),
  reply: z.object({ option: chartOptionSchema }),
  idempotent: true,
});

export const renderChart = defineRequest({
  name: 'tallybus.chart.render',
  request: z.object({
    spec: chartSpecSchema,
    result: reportDataSchema,
    /** In pixels; 800 by default. The height follows the content. */
    width: z.int().min(320).max(4000).optional(),
  }),
  reply: z.object({ svg: z.string() }),
  idempotent: true,
});
