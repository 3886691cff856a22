import type { App } from '../../gateway.ts';
import { page, pageSchema } from '../../http/envelope.ts';
import { readUsage, usageQuerySchema, usageRowSchema } from './service.ts';

export function registerUsageRoutes(app: App): void {
  app.get(
    '/monitor/usage/list',
    {
      config: { permission: 'monitor:usage:list' },
      schema: {
        summary: 'Runs and tokens by day, user and agent, deleted runs included',
        querystring: usageQuerySchema,
        response: pageSchema(usageRowSchema),
      },
    },
    async ({ caller, query }) => {
      const rows = await readUsage(caller.configuration, query);
      return page(rows, rows.length);
    },
  );
}
