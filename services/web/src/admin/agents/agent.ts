import type { AgentRecord } from '@tallybus/gateway/api-types';
import { Bot } from 'lucide-react';
import type { Kind } from '../records/kind.ts';
import { useAgentTexts } from './texts.ts';

export type Agent = AgentRecord;

export const agents: Kind<Agent> = {
  path: '/agent/agent',
  permission: 'agent:agent',
  page: '/admin/agents',
  icon: Bot,
  label: 'agentName',
  blank: { status: '0', dataSourceId: null },
  useTexts: useAgentTexts,
};
