import { MultiSelect, NativeSelect, Switch, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useRoleOptions } from '../access/role.ts';
import { knowledgeBases } from '../knowledge/knowledge.ts';
import { Panel, Split } from '../layout/panels.tsx';
import { TryChat } from '../layout/try-panel.tsx';
import { models } from '../models/model.ts';
import { Form } from '../records/form.tsx';
import { useAll, useOptions } from '../records/kind.ts';
import { LinesInput } from '../records/lines-input.tsx';
import type { RecordForm } from '../records/use-record-form.ts';
import { reports } from '../reports/report.ts';
import { sources, useSourceOptions } from '../sources/source.ts';
import type { Agent } from './agent.ts';
import { AgentTools } from './agent-tools.tsx';
import { useAgentTexts } from './texts.ts';

export function AgentEditor({ form }: { form: RecordForm<Agent> }): ReactNode {
  const t = useAgentTexts();
  const chatModels = useOptions(models, { category: 'chat' });
  return (
    <Split isSticky aside={<TryChat form={form} app="agent" />}>
      <Form form={form}>
        <Panel title={t.basics}>
          <TextInput {...form.text('agentName')} required />
          <TextInput {...form.text('agentDescribe')} />
          <NativeSelect {...form.choice('modelId', chatModels, t.noModel)} />
          {form.values.modelId && (
            <NativeSelect
              {...form.choice(
                'fallbackModelId',
                chatModels.filter(({ value }) => value !== form.values.modelId),
                t.noFallbackModel,
              )}
            />
          )}
          <Textarea {...form.text('systemPrompt')} autosize minRows={4} maxRows={20} />
          <Switch {...form.flag('enableThinking', '1', '0')} />
        </Panel>
        <AgentData form={form} />
        <Panel title={t.abilities}>
          <MultiSelect {...form.choices('knowledgeIds', useOptions(knowledgeBases))} />
          <Switch {...form.flag('requireGrounding', true, false)} />
          <AgentTools form={form} />
        </Panel>
        <Panel title={t.market}>
          <Switch {...form.flag('status', '0', '1')} />
          <MultiSelect {...form.choices('roles', useRoleOptions())} />
          <LinesInput {...form.whole('suggestedQuestions')} />
          <TextInput {...form.text('agentShow')} />
          <Textarea {...form.text('remark')} autosize minRows={2} />
        </Panel>
      </Form>
    </Split>
  );
}

function AgentData({ form }: { form: RecordForm<Agent> }): ReactNode {
  const t = useAgentTexts();
  const { dataSourceId, allowedTables } = form.values;
  const all = useAll(sources).data?.rows ?? [];
  const source = all.find(({ id }) => id === dataSourceId);
  const tables = (source?.allowedTables ?? []).map((name) => ({ value: name, label: name }));
  return (
    <Panel title={t.data}>
      <NativeSelect {...form.choice('dataSourceId', useSourceOptions(), t.noSource)} />
      <Switch
        label={t.narrow}
        checked={Boolean(allowedTables)}
        onChange={() => form.set({ allowedTables: allowedTables ? null : [] })}
      />
      {allowedTables && <MultiSelect {...form.choices('allowedTables', tables)} limit={200} />}
      <MultiSelect {...form.choices('reportIds', useOptions(reports))} />
      <Switch {...form.flag('readerFirst', true, false)} />
      <Switch {...form.flag('reportsOnly', true, false)} />
    </Panel>
  );
}
