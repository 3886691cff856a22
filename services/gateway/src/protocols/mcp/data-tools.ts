import { searchTables } from '@tallybus/answer/search-tables';
import { getAgentDataAccess } from '@tallybus/authorization/agent-data-access';
import type { DataAccess } from '@tallybus/contracts/data-access';
import { TallybusError } from '@tallybus/contracts/errors';
import { reportDataSchema } from '@tallybus/contracts/report-data';
import { reportRequestSchema } from '@tallybus/contracts/report-request';
import { describeReports, type ReportScope, runReport } from '@tallybus/contracts/reports';
import {
  describeTable,
  executeSql,
  listTables,
  type ResultWithSnapshots,
} from '@tallybus/contracts/sql';
import { sqlToolInputs } from '@tallybus/contracts/sql-tools';
import { z } from 'zod';
import { requirePermission } from '../../auth/require-login.ts';
import { executeReport, reportResponseSchema } from '../../features/reports/service.ts';
import { agentArgument as agent, defineOutput, type ToolRegistry } from './tool-registry.ts';

const tools = {
  listReports: {
    name: 'listReports',
    description: "Describes an agent's reviewed reports: their ids, metrics and dimensions.",
    input: z.strictObject({ agent }),
    output: defineOutput(describeReports.reply.shape),
  },
  runReport: {
    name: 'runReport',
    description:
      'Runs a report from listReports, with no model. `period` is words such as "2026-08" or ' +
      '"last month", or dates of which `to` is the first day left out.',
    input: reportRequestSchema.extend({
      agent,
      language: runReport.request.shape.language.optional(),
    }),
    output: defineOutput(reportResponseSchema.shape),
  },
  queryAllTables: {
    name: 'queryAllTables',
    description: 'Lists the tables that you may query.',
    input: z.strictObject({ agent, ...sqlToolInputs.queryAllTables }),
    output: defineOutput({
      tables: listTables.reply.shape.tables,
      notListed: z.int().optional().describe('How many further tables match'),
    }),
  },
  queryTableSchema: {
    name: 'queryTableSchema',
    description: "Gives a table's columns, keys, comments and sample values.",
    input: z.strictObject({ agent, ...sqlToolInputs.queryTableSchema }),
    output: defineOutput({ definition: z.string() }),
  },
  executeSql: {
    name: 'executeSql',
    description: 'Runs one SELECT. If `truncated` is true, the query has more rows than these.',
    input: z.strictObject({ agent, ...sqlToolInputs.executeSql }),
    output: defineOutput({ result: reportDataSchema }),
  },
};

export function registerDataTools(registry: ToolRegistry): void {
  const { gateway, caller } = registry.context;
  const { bus, limits } = gateway;

  async function getScope(nameOrId: string | undefined): Promise<ReportScope> {
    const { id: agentId, name, reportIds } = await registry.agent(nameOrId);
    if (reportIds.length > 0) return { ...caller.identity, agentId, reportIds };
    throw new TallybusError('not_found', `The agent "${name}" has no reports.`);
  }

  async function getAccess(nameOrId: string | undefined): Promise<DataAccess> {
    const agent = await registry.agent(nameOrId);
    const access = getAgentDataAccess(caller.identity, agent);
    // Without a model, asking the agent yields only its reports, and these tools must give no more.
    if (!agent.hasModel) requirePermission(caller, 'agent:datasource:execute');
    return access;
  }

  registry.add(tools.listReports, async ({ agent }, { signal }) =>
    bus.request(describeReports, { scope: await getScope(agent) }, { signal }),
  );

  registry.add(tools.runReport, async ({ agent, language = 'en', ...request }, { signal }) =>
    executeReport(gateway, { scope: await getScope(agent), request, language }, signal),
  );

  registry.add(tools.queryAllTables, async ({ agent, search }, { signal }) => {
    const { tables } = await bus.request(
      listTables,
      { access: await getAccess(agent) },
      { signal },
    );
    return searchTables(tables, search);
  });

  registry.add(tools.queryTableSchema, async ({ agent, tableName: table }, { signal }) => {
    const request = { access: await getAccess(agent), table, withValues: true };
    return { definition: (await bus.request(describeTable, request, { signal })).definition };
  });

  registry.add(tools.executeSql, async ({ agent, sql }, { signal }) => {
    const request = { access: await getAccess(agent), sql };
    const query = (): Promise<ResultWithSnapshots> => bus.request(executeSql, request, { signal });
    return { result: (await limits.asRun(caller.identity, query)).result };
  });
}
