import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import type { AgentSnapshot, Job } from '@tallybus/contracts/job';
import type { Configuration } from '@tallybus/store/configuration';
import { enabledModels, getEndpoint } from '@tallybus/store/model-endpoint';
import { models } from '@tallybus/store/tables/models';
import type { Caller } from '../../auth/caller.ts';
import { authorizeAgent } from '../agents/authorize-agent.ts';
import { authorizeWorkflow, snapshotWorkflow } from '../workflows/service.ts';
import type { RunRequest } from './conversation.ts';

type RunTargetSnapshot = Pick<
  Job,
  'agent' | 'workflow' | 'model' | 'fallbackModel' | 'enableThinking'
>;

/** Resolves the request's workflow, agent or model, and snapshots its configuration for the job. */
export function snapshotRunTarget(caller: Caller, request: RunRequest): Promise<RunTargetSnapshot> {
  if (request.enableWorkFlow && request.agentId) {
    throw new TallybusError('mode_conflict', 'Choose a workflow or an agent, not both.');
  }
  if (request.enableWorkFlow) return snapshotWorkflowRun(caller, request);
  return request.agentId
    ? snapshotAgent(caller, request.agentId)
    : snapshotPlainChat(caller.configuration, request);
}

async function snapshotWorkflowRun(
  caller: Caller,
  request: RunRequest,
): Promise<RunTargetSnapshot> {
  const { uuid, inputs } = request.workFlowRunner ?? {};
  if (!uuid)
    throw createFieldError(['workFlowRunner', 'uuid'], 'required', "give a workflow's id.");
  const workflow = await authorizeWorkflow(caller, uuid);
  const snapshot = await snapshotAgent(caller, workflow.agentId);
  const reportIds = snapshot.agent.reportIds;
  return { ...snapshot, workflow: await snapshotWorkflow(caller, workflow, { inputs, reportIds }) };
}

export async function snapshotAgent(
  caller: Caller,
  agentId: string,
): Promise<RunTargetSnapshot & { agent: AgentSnapshot }> {
  const { configuration } = caller;
  const agent = await authorizeAgent(caller, agentId);
  const model = agent.modelId ? await configuration.record(models, agent.modelId) : undefined;
  if (agent.modelId && !model) {
    throw new TallybusError('model_not_found', "The agent's model no longer exists.");
  }
  const fallbackModel =
    model && agent.fallbackModelId
      ? (await enabledModels(configuration, 'chat')).find(({ id }) => id === agent.fallbackModelId)
      : undefined;
  return {
    agent: {
      id: agent.id,
      name: agent.agentName,
      systemPrompt: agent.systemPrompt ?? '',
      dataSourceId: agent.dataSourceId ?? undefined,
      reportIds: agent.reportIds,
      readerFirst: agent.readerFirst,
      reportsOnly: agent.reportsOnly,
      knowledgeIds: agent.knowledgeIds,
      requireGrounding: agent.requireGrounding,
      mcpToolIds: agent.mcpToolIds,
      skillNames: agent.skillNames,
    },
    model: model && (await getEndpoint(configuration, model)),
    fallbackModel: fallbackModel && (await getEndpoint(configuration, fallbackModel)),
    enableThinking: agent.enableThinking === '1',
  };
}

async function snapshotPlainChat(
  configuration: Configuration,
  { model: name, enableThinking }: RunRequest,
): Promise<RunTargetSnapshot> {
  const available = await enabledModels(configuration, 'chat');
  const model = available.find(({ modelName }) => name === undefined || modelName === name);
  if (model)
    return {
      model: await getEndpoint(configuration, model),
      enableThinking: enableThinking ?? false,
    };
  if (available.length === 0) {
    throw new TallybusError(
      'model_required',
      'Plain chat needs a model, and none is set. Choose an agent, or set TALLYBUS_MODEL and TALLYBUS_MODEL_URL.',
    );
  }
  const names = available.map(({ modelName }) => modelName).join(', ');
  throw new TallybusError('model_not_found', `There is no model "${name}". Available: ${names}.`);
}
