import { createFieldError } from '@tallybus/contracts/errors';
import { recordId } from '@tallybus/contracts/ids';
import type { Configuration } from '@tallybus/store/configuration';
import { agents } from '@tallybus/store/tables/agents';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { knowledgeBases } from '@tallybus/store/tables/knowledge';
import { mcpTools } from '@tallybus/store/tables/mcp-tools';
import { models } from '@tallybus/store/tables/models';
import { removedAgents } from '@tallybus/store/tables/removed-agents';
import { reports } from '@tallybus/store/tables/reports';
import { and, eq } from 'drizzle-orm';
import { z } from 'zod';
import {
  digitBooleanField,
  idList,
  nameField,
  remarkField,
  statusField,
} from '../../crud/fields.ts';
import { contains, equals } from '../../crud/listing.ts';
import { defineResource } from '../../crud/resource.ts';
import { countConfigurationRecords } from '../../crud/totals.ts';
import { requireAttachable } from '../knowledge/access.ts';
import { roleReference } from '../roles/resource.ts';
import { agentToolFields, checkAgentTools } from './tool-fields.ts';

const { id, agentName, agentDescribe, status, modelId, createTime, updateTime } = agents;

const linkedNamesSchema = z.array(z.string()).nullable();

/** Returns null if `ids` is empty, as RuoYi does. */
async function loadRecordNames(
  configuration: Configuration,
  table: typeof mcpTools | typeof knowledgeBases,
  ids: string[],
): Promise<string[] | null> {
  const records = await Promise.all(ids.map((linkedId) => configuration.record(table, linkedId)));
  return records.length === 0 ? null : records.flatMap((record) => record?.name ?? []);
}

export const agentResource = defineResource({
  name: 'agent',
  path: '/agent/agent',
  permission: 'agent:agent',
  table: agents,
  label: 'agentName',
  fields: z.object({
    agentName: nameField(200),
    agentDescribe: z.string().max(500).optional(),
    agentShow: z.string().max(255).optional().describe("An icon's URL"),
    modelId: recordId.optional().describe('Required unless the agent has a report'),
    fallbackModelId: recordId.optional().describe('Answers when the model fails'),
    enableThinking: digitBooleanField.default('0'),
    systemPrompt: z.string().max(100_000).optional(),
    dataSourceId: recordId
      .optional()
      .describe(
        'Left out of a new agent, it is the source then named `agent`, if any. Null is none',
      ),
    allowedTables: z.array(nameField(128)).max(5000).optional().describe("Narrows the source's"),
    reportIds: idList,
    readerFirst: z.boolean().default(false),
    reportsOnly: z.boolean().default(false),
    ...agentToolFields,
    knowledgeIds: idList.describe('Its users may search these, and read the chunks it cites'),
    requireGrounding: z.boolean().default(false).describe('A failed search ends the run'),
    roles: z.array(nameField(100)).max(100).default([]).describe('Who may use it; empty for all'),
    suggestedQuestions: z.array(nameField(500)).max(20).default([]),
    status: statusField,
    remark: remarkField,
  }),
  // RuoYi's clients have no field for the source. Its id is stored, so later renames change nothing.
  async loadDefaults({ db, caller: { identity } }) {
    const [source] = await db
      .select({ id: dataSources.id })
      .from(dataSources)
      .where(and(eq(dataSources.tenantId, identity.tenantId), eq(dataSources.name, 'agent')));
    return { dataSourceId: source?.id };
  },
  references: [
    roleReference,
    { field: 'modelId', table: models, where: eq(models.category, 'chat'), noun: 'chat model' },
    {
      field: 'fallbackModelId',
      table: models,
      where: eq(models.category, 'chat'),
      noun: 'chat model',
    },
    { field: 'dataSourceId', table: dataSources, noun: 'data source' },
    { field: 'reportIds', table: reports, noun: 'report' },
    { field: 'mcpToolIds', table: mcpTools, noun: 'tool' },
    { field: 'knowledgeIds', table: knowledgeBases, noun: 'knowledge base' },
  ],
  async prepare(agent, context) {
    await checkAgentTools(agent, context);
    await requireAttachable(context, agent.knowledgeIds, context.existing?.knowledgeIds);
    if (agent.reportIds.length > 0) return {};
    if (agent.modelId === undefined) {
      throw createFieldError('modelId', 'required', 'required unless there is a report.');
    }
    if (agent.reportsOnly) {
      throw createFieldError('reportsOnly', 'report_required', 'needs at least one report.');
    }
    return {};
  },
  shown: {
    modelName: z.string().nullable(),
    mcpToolNames: linkedNamesSchema,
    knowledgeNames: linkedNamesSchema,
  },
  async show(agent, { configuration }) {
    const model = agent.modelId ? await configuration.record(models, agent.modelId) : undefined;
    return {
      modelName: model?.modelName,
      mcpToolNames: await loadRecordNames(configuration, mcpTools, agent.mcpToolIds),
      knowledgeNames: await loadRecordNames(configuration, knowledgeBases, agent.knowledgeIds),
    };
  },
  async afterRemove(rows, { db }) {
    await db.insert(removedAgents).values(rows);
  },
  total: countConfigurationRecords,
  filters: {
    agentName: contains(agentName),
    agentDescribe: contains(agentDescribe),
    status: equals(status),
    modelId: equals(modelId, recordId),
  },
  sortable: { id, agentName, agentDescribe, status, modelId, createTime, updateTime },
  order: { by: updateTime, descending: true },
  sheet: {
    name: '智能体',
    headings: {
      id: '智能体ID',
      agentName: '智能体名称',
      agentDescribe: '智能体描述',
      modelId: '绑定模型ID',
      modelName: '绑定模型',
      enableThinking: '深度思考',
      status: '状态',
      createTime: '创建时间',
      updateTime: '更新时间',
    },
  },
});
