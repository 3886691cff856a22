import { chartSpecSchema } from '@tallybus/contracts/chart';
import { reportRequestSchema } from '@tallybus/contracts/report-request';
import { z } from 'zod';
import { loadReports } from '../reports/report-section.ts';
import { showReport } from '../reports/show-report.ts';
import { defineSubagent } from './subagent.ts';

const description = `Runs a report and shows its table, and its chart if given. Prefer it to SQL \
whenever a report covers the question. top keeps only N rows. final defaults to true.`;

const names = { type: 'array', items: { type: 'string' } };

/** One way to write each argument, of the several that are accepted: every call pays for these. */
export const requestParameters = {
  type: 'object',
  properties: {
    reportId: { type: 'string' },
    metrics: names,
    dimensions: names,
    period: {
      type: 'string',
      description: '2026-08, last month, 2026-08-01 to 2026-08-15 (inclusive)',
    },
    filters: { type: 'object', description: '{field: [values] or {not|gt|gte|lt|lte: value}}' },
    order: { type: 'object', description: '{by, direction: asc|desc}' },
    top: { type: 'integer' },
    compare: { type: 'string', enum: ['previous_period', 'previous_year'] },
    chart: {
      type: 'object',
      description: `{type: ${chartSpecSchema.shape.type.options.slice(0, 4).join('|')}}`,
    },
  },
};

export const reportRunner = defineSubagent({
  name: 'runReport',
  arguments: reportRequestSchema.extend({
    final: z.boolean().optional(),
    task: z.string().optional(),
  }),
  parameters: {
    ...requestParameters,
    properties: { ...requestParameters.properties, final: { type: 'boolean' } },
  },
  finalByDefault: true,
  describe: async (run) => (await run.load(loadReports)).description && description,
  perform: (step, { final: _final, task: _task, ...request }) => showReport(step, request),
});
