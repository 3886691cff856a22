import type { Fields } from '@tallybus/contracts/workflow/fields';
import type { AgentOption, ModelOption, WorkflowOption } from '@tallybus/gateway/api-types';
import { useGet } from '../api/requests.ts';
import type { Answerer } from './turn.ts';

/** Something that the user can ask: an agent, a workflow, or a model by itself. */
export interface ChatApp extends Pick<Answerer, 'kind' | 'id'> {
  name: string;
  description: string | null;
  suggestedQuestions: string[];
  icon?: string | null;
  fields?: Fields;
}

export function useApps(): {
  data: ChatApp[] | undefined;
  error: Error | null;
  refetch(): unknown;
} {
  const agents = useGet<AgentOption[]>('/agent/agent/agentOptions');
  const workflows = useGet<WorkflowOption[]>('/agent/workflow/options');
  const models = useGet<ModelOption[]>('/system/model/modelList');
  const data = agents.data &&
    workflows.data &&
    models.data && [
      ...agents.data.map(
        (agent): ChatApp => ({
          ...agent,
          kind: 'agent',
          name: agent.agentName,
          description: agent.agentDescribe,
          icon: agent.agentShow,
        }),
      ),
      ...workflows.data.map(
        ({ inputs, ...workflow }): ChatApp => ({ ...workflow, kind: 'workflow', fields: inputs }),
      ),
      ...models.data.map(
        ({ modelName: name, modelDescribe }): ChatApp => ({
          kind: 'model',
          id: name,
          name,
          description: modelDescribe === name ? null : modelDescribe,
          suggestedQuestions: [],
        }),
      ),
    ];
  const queries = [agents, workflows, models];
  return {
    data,
    error: queries.find(({ error }) => error)?.error ?? null,
    refetch: () => Promise.all(queries.map(({ refetch }) => refetch())),
  };
}

export function getKey({ kind, id }: Pick<Answerer, 'kind' | 'id'>): string {
  return `${kind}:${id}`;
}

/** The address of a new conversation with an app, which may start with a question in the box. */
export function newChatPath(app: ChatApp, question?: string): string {
  return `/new?${new URLSearchParams({ with: getKey(app), ...(question && { q: question }) })}`;
}
