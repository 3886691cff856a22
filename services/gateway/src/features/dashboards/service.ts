import { bindChart, chartOptionSchema } from '@tallybus/contracts/chart';
import { hasCode, TallybusError } from '@tallybus/contracts/errors';
import { reportDataSchema } from '@tallybus/contracts/report-data';
import { executeSql } from '@tallybus/contracts/sql';
import type { Pin } from '@tallybus/store/tables/pins';
import { reports } from '@tallybus/store/tables/reports';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { requirePermission } from '../../auth/require-login.ts';
import type { Gateway } from '../../gateway.ts';
import { authorizeAgent } from '../agents/authorize-agent.ts';

export const pinResultSchema = z.object({
  result: reportDataSchema,
  option: chartOptionSchema.optional(),
  chartError: z.string().optional().describe("Why today's rows do not fit the pin's chart"),
});

/** The agent or permission that authorized the original query must still authorize it. */
async function authorizePinQuery(caller: Caller, pin: Pin): Promise<void> {
  const { configuration } = caller;
  const { agentId, dataSourceId, fromReport } = pin;
  if (!agentId) {
    return requirePermission(caller, fromReport ? 'agent:report:run' : 'agent:datasource:execute');
  }
  const agent = await authorizeAgent(caller, agentId);
  if (!agent.reportsOnly && agent.dataSourceId === dataSourceId) return;
  for (const reportId of fromReport ? agent.reportIds : []) {
    if ((await configuration.record(reports, reportId))?.dataSourceId === dataSourceId) return;
  }
  const message = `The agent "${agent.agentName}" can no longer run this query. Ask again, and pin the new result.`;
  throw new TallybusError('forbidden', message);
}

export async function runPin(
  { bus }: Gateway,
  caller: Caller,
  pin: Pin,
): Promise<z.infer<typeof pinResultSchema>> {
  await authorizePinQuery(caller, pin);
  const { agentId, dataSourceId, sql, units, spec } = pin;
  const access = { ...caller.identity, dataSourceId, agentId: agentId ?? undefined };
  const { result } = await bus.request(executeSql, { access, sql, units });
  if (!spec) return { result };
  try {
    return { result, ...(await bus.request(bindChart, { spec, result })) };
  } catch (error) {
    if (!hasCode(error, 'chart_invalid')) throw error;
    return { result, chartError: error.message };
  }
}
