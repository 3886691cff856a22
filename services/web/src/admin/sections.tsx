import { Activity, ChartLine, KeyRound, type LucideIcon, Rocket, ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCan } from '../login/me.ts';
import { KeysPage } from './access/keys-page.tsx';
import { roles } from './access/role.ts';
import { RoleEditor, RoleList } from './access/role-pages.tsx';
import { TenantEditor, TenantList } from './access/tenant-pages.tsx';
import { useUserTexts } from './access/texts.ts';
import { tenants, users } from './access/user.ts';
import { UserEditor, UserList } from './access/user-pages.tsx';
import { agents } from './agents/agent.ts';
import { AgentEditor } from './agents/agent-editor.tsx';
import { AgentList } from './agents/agent-list.tsx';
import { examples } from './examples/example.ts';
import { ExampleEditor, ExampleList } from './examples/example-pages.tsx';
import { GuidePage } from './guide/guide-page.tsx';
import { useGuideTexts } from './guide/texts.ts';
import { BaseEditor, BaseList } from './knowledge/base-pages.tsx';
import { knowledgeBases } from './knowledge/knowledge.ts';
import { models, providers } from './models/model.ts';
import { ModelEditor, ModelList } from './models/model-pages.tsx';
import { ProviderEditor, ProviderList } from './models/provider-pages.tsx';
import { AuditPage } from './monitor/audit-page.tsx';
import { RunsPage } from './monitor/runs-page.tsx';
import { useMonitorTexts } from './monitor/texts.ts';
import { UsagePage } from './monitor/usage-page.tsx';
import type { Kind, Stored } from './records/kind.ts';
import { RecordPage } from './records/record-page.tsx';
import type { RecordForm } from './records/use-record-form.ts';
import { reports } from './reports/report.ts';
import { ReportEditor, ReportList } from './reports/report-pages.tsx';
import { sources } from './sources/source.ts';
import { SourceEditor, SourceList } from './sources/source-pages.tsx';
import { useAdminTexts } from './texts.ts';
import { tools } from './tools/tool.ts';
import { ToolEditor, ToolList } from './tools/tool-pages.tsx';
import { workflows } from './workflows/workflow.ts';
import { WorkflowEditor, WorkflowList } from './workflows/workflow-pages.tsx';

export const guidePage = '/admin/start';

export interface Section {
  page: string;
  title: string;
  icon: LucideIcon;
  /** The permissions that it takes, all of them. */
  needs: string[];
  content: ReactNode;
  /** The page of one record, for a section that is a list of them. */
  record?: ReactNode;
}

function records<Row extends Stored>(
  kind: Kind<Row>,
  List: () => ReactNode,
  editor: (props: { form: RecordForm<Row> }) => ReactNode,
): Section {
  return {
    page: kind.page,
    title: kind.useTexts.current().title,
    icon: kind.icon,
    needs: [`${kind.permission}:list`],
    content: <List />,
    record: <RecordPage key={kind.page} kind={kind} editor={editor} />,
  };
}

const guideNeeds = [models, sources, agents].flatMap(({ permission }) =>
  ['list', 'add'].map((action) => `${permission}:${action}`),
);

/** The parts of administration that this user may open, in their groups. */
export function useSections(): { heading: string; sections: Section[] }[] {
  const [t, monitor, can] = [useAdminTexts(), useMonitorTexts(), useCan()];
  const groups: Record<string, Section[]> = {
    '': [
      {
        page: guidePage,
        title: useGuideTexts().title,
        icon: Rocket,
        needs: guideNeeds,
        content: <GuidePage />,
      },
    ],
    [t.build]: [
      records(agents, AgentList, AgentEditor),
      records(workflows, WorkflowList, WorkflowEditor),
      records(models, ModelList, ModelEditor),
      records(providers, ProviderList, ProviderEditor),
      records(tools, ToolList, ToolEditor),
    ],
    [t.data]: [
      records(sources, SourceList, SourceEditor),
      records(reports, ReportList, ReportEditor),
      records(examples, ExampleList, ExampleEditor),
      records(knowledgeBases, BaseList, BaseEditor),
    ],
    [t.watch]: [
      {
        page: '/admin/runs',
        title: monitor.runs,
        icon: Activity,
        needs: can('monitor:run:list') ? [] : ['agent:run:list'],
        content: <RunsPage />,
      },
      {
        page: '/admin/usage',
        title: monitor.usage,
        icon: ChartLine,
        needs: ['monitor:usage:list'],
        content: <UsagePage />,
      },
      {
        page: '/admin/audit',
        title: monitor.audit,
        icon: ScrollText,
        needs: ['monitor:audit:list'],
        content: <AuditPage />,
      },
    ],
    [t.access]: [
      records(users, UserList, UserEditor),
      records(roles, RoleList, RoleEditor),
      {
        page: '/admin/keys',
        title: useUserTexts().keys,
        icon: KeyRound,
        needs: ['system:apikey:list', 'system:user:edit'],
        content: <KeysPage />,
      },
      records(tenants, TenantList, TenantEditor),
    ],
  };
  return Object.entries(groups)
    .map(([heading, all]) => ({ heading, sections: all.filter(({ needs }) => needs.every(can)) }))
    .filter(({ sections }) => sections.length > 0);
}
