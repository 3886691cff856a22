import type { WorkflowRecord } from '@tallybus/gateway/api-types';
import { Workflow as WorkflowIcon } from 'lucide-react';
import type { Kind } from '../records/kind.ts';
import { useWorkflowTexts } from './texts.ts';

export type Workflow = Omit<WorkflowRecord, 'definition'> & {
  /** Unvalidated while the user edits it. */
  definition: unknown;
};

export const workflows: Kind<Workflow> = {
  path: '/agent/workflow',
  permission: 'agent:workflow',
  page: '/admin/workflows',
  icon: WorkflowIcon,
  label: 'name',
  blank: { status: '0', definition: { steps: [] } },
  useTexts: useWorkflowTexts,
};
