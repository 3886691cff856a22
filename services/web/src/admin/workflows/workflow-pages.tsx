import { Button, Menu, MultiSelect, NativeSelect, Switch, TextInput } from '@mantine/core';
import { Plus } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { useRoleOptions } from '../access/role.ts';
import { agents } from '../agents/agent.ts';
import { PageTabs } from '../layout/page-tabs.tsx';
import { Pair, Panel, Split } from '../layout/panels.tsx';
import { TryChat } from '../layout/try-panel.tsx';
import { useCommonColumns } from '../records/common-columns.tsx';
import { Form } from '../records/form.tsx';
import { getLabel, getOptions, useOptions } from '../records/kind.ts';
import { LinesInput } from '../records/lines-input.tsx';
import { RecordListPage } from '../records/record-list.tsx';
import { useRecordTexts } from '../records/texts.ts';
import type { RecordForm } from '../records/use-record-form.ts';
import { YamlInput } from '../records/yaml-input.tsx';
import { getPlace } from '../records/yaml-text.ts';
import { sketchSteps, withStep } from './draft-steps.ts';
import { Problems, useProblems } from './problems.tsx';
import { useWorkflowTexts } from './texts.ts';
import { type Workflow, workflows } from './workflow.ts';
import { WorkflowGraph } from './workflow-graph.tsx';

type Props = { form: RecordForm<Workflow> };

export function WorkflowList(): ReactNode {
  const t = useWorkflowTexts();
  const { status, updated, statusFilter } = useCommonColumns();
  const owners = useOptions(agents);
  return (
    <RecordListPage
      kind={workflows}
      subtitle={(workflow) => workflow.description}
      filters={[statusFilter]}
      columns={[
        {
          heading: t.fields.agentId[0],
          isDetail: true,
          cell: (it) => getLabel(owners, it.agentId),
        },
        {
          heading: t.steps,
          isDetail: true,
          isNumber: true,
          cell: (it) => sketchSteps(it.definition).length,
        },
        status,
        updated,
      ]}
    />
  );
}

export function WorkflowEditor({ form }: Props): ReactNode {
  const [t, common] = [useWorkflowTexts(), useRecordTexts()];
  return (
    <PageTabs
      tabs={[
        { name: 'steps', label: t.edit, content: <Editing form={form} /> },
        form.stored !== undefined && {
          name: 'try',
          label: common.tryIt,
          content: <TryChat form={form} app="workflow" />,
        },
      ]}
    />
  );
}

function Editing({ form }: Props): ReactNode {
  const t = useWorkflowTexts();
  const text = useRef<HTMLTextAreaElement>(null);
  const { definition } = form.values;
  const check = useProblems(form.values);

  function reveal(path: (string | number)[]): void {
    const input = text.current as HTMLTextAreaElement;
    const [start, end] = getPlace(input.value, path);
    // Focus scrolls to a caret, but not to a selection.
    input.setSelectionRange(start, start);
    input.focus();
    input.setSelectionRange(start, end);
  }

  function addStep(kind: keyof typeof t.kinds): void {
    // Text that cannot be read is in no value yet, and would be overwritten.
    if (text.current?.validity.customError) text.current.reportValidity();
    else form.set({ definition: withStep(definition, kind) });
  }

  const aside = (
    <Panel title={t.graph}>
      <Problems check={check} onChoose={reveal} />
      <WorkflowGraph
        definition={definition}
        problems={check.data?.problems ?? []}
        onChoose={(index) => reveal(['steps', index])}
      />
    </Panel>
  );
  return (
    <Split aside={aside}>
      <Form form={form}>
        <Panel>
          <Pair>
            <TextInput {...form.text('name')} required />
            <NativeSelect {...form.choice('agentId', useOptions(agents))} required />
          </Pair>
          <YamlInput {...form.whole('definition')} ref={text} required minRows={8} maxRows={20} />
          <Menu position="top-start">
            <Menu.Target>
              <Button variant="default" size="xs" mr="auto" leftSection={<Plus />}>
                {t.addStep}
              </Button>
            </Menu.Target>
            <Menu.Dropdown>
              {getOptions(t.kinds).map(({ value, label }) => (
                <Menu.Item key={value} onClick={() => addStep(value as keyof typeof t.kinds)}>
                  {label}
                </Menu.Item>
              ))}
            </Menu.Dropdown>
          </Menu>
        </Panel>
        <Panel title={t.market}>
          <Switch {...form.flag('status', '0', '1')} />
          <TextInput {...form.text('description')} />
          <MultiSelect {...form.choices('roles', useRoleOptions())} />
          <LinesInput {...form.whole('suggestedQuestions')} />
        </Panel>
      </Form>
    </Split>
  );
}
