import type { ReactNode } from 'react';
import { useCommonColumns } from '../records/common-columns.tsx';
import { RecordListPage } from '../records/record-list.tsx';
import { useSourceColumn } from '../sources/source.ts';
import { agents } from './agent.ts';
import { useAgentTexts } from './texts.ts';

export function AgentList(): ReactNode {
  const t = useAgentTexts();
  const { status, updated, statusFilter } = useCommonColumns();
  return (
    <RecordListPage
      kind={agents}
      subtitle={(agent) => agent.agentDescribe}
      filters={[statusFilter]}
      columns={[
        { heading: t.fields.modelId[0], isDetail: true, cell: (agent) => agent.modelName ?? '–' },
        useSourceColumn().column,
        status,
        updated,
      ]}
    />
  );
}
