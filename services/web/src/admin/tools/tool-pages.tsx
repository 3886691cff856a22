import { Badge, Button, Group, Stack, Switch, Text, Textarea, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { Failed } from '../../shell/states.tsx';
import { Verdict } from '../layout/notes.tsx';
import { Lines, Panel, Split } from '../layout/panels.tsx';
import { useCommonColumns } from '../records/common-columns.tsx';
import { Form } from '../records/form.tsx';
import { getOptions, usePermission } from '../records/kind.ts';
import { RecordListPage } from '../records/record-list.tsx';
import { useRecordTexts } from '../records/texts.ts';
import type { RecordForm } from '../records/use-record-form.ts';
import { FunctionsInput } from './functions-input.tsx';
import { useToolTexts } from './texts.ts';
import { type Tool, tools, useToolTest } from './tool.ts';
import { ToolConnection } from './tool-connection.tsx';
import { ToolSignIn } from './tool-sign-in.tsx';

export function ToolList(): ReactNode {
  const t = useToolTexts();
  const { status, updated, statusFilter } = useCommonColumns(['ENABLED', 'DISABLED']);
  return (
    <RecordListPage
      kind={tools}
      subtitle={(tool) => tool.description || tool.address}
      isFixed={(tool) => tool.type === 'BUILTIN'}
      filters={[{ name: 'type', label: t.kind, options: getOptions(t.types) }, statusFilter]}
      columns={[
        { heading: t.kind, sortBy: 'type', isDetail: true, cell: (tool) => t.types[tool.type] },
        status,
        updated,
      ]}
    />
  );
}

export function ToolEditor({ form }: { form: RecordForm<Tool> }): ReactNode {
  const t = useToolTexts();
  const canEdit = usePermission(tools)('edit');
  const isBuiltIn = form.stored?.type === 'BUILTIN';
  return (
    <Split aside={usePermission(tools)('test') && <ToolFunctions form={form} />}>
      <Form form={form}>
        <Panel>
          <TextInput {...form.text('name')} required disabled={isBuiltIn} />
          <Textarea {...form.text('description')} autosize disabled={isBuiltIn} />
          <Switch {...form.flag('status', 'ENABLED', 'DISABLED')} />
        </Panel>
        {!isBuiltIn && <ToolConnection form={form} />}
        {canEdit && form.stored?.type === 'REMOTE' && (
          <ToolSignIn toolId={form.stored.id} disabled={form.isChanged} />
        )}
        <Panel title={t.calls}>
          <FunctionsInput {...form.whole('autoApprove')} toolId={form.stored?.id} />
          <TextInput {...form.number('timeoutSeconds')} />
        </Panel>
      </Form>
    </Split>
  );
}

function ToolFunctions({ form: { stored, isChanged } }: { form: RecordForm<Tool> }): ReactNode {
  const [t, common] = [useToolTexts(), useRecordTexts()];
  const [isWanted, setIsWanted] = useState(false);
  const { data, error, isFetching, refetch } = useToolTest(stored?.id ?? '', isWanted);
  const button = stored && (
    <Button
      variant="default"
      loading={isFetching}
      onClick={() => (isWanted ? refetch() : setIsWanted(true))}
    >
      {t.runTest}
    </Button>
  );
  return (
    <Panel
      title={t.functions}
      hint={!stored ? common.saveFirst : isChanged ? common.triesSaved : t.testHint}
      action={button}
    >
      {error && <Failed error={error} />}
      {data && !error && (
        <Verdict
          success={data.success}
          title={data.success ? t.connected(data.toolCount) : t.notConnected}
        >
          {!data.success && data.message}
        </Verdict>
      )}
      {data && !error && data.functions.length > 0 && (
        <Lines>
          {data.functions.map(({ name, description, needsApproval }) => (
            <Stack key={name} gap={2}>
              <Group justify="space-between" gap="xs">
                <Text size="sm" ff="monospace">
                  {name}
                </Text>
                <Badge color={needsApproval ? 'yellow' : 'gray'}>
                  {needsApproval ? t.asks : t.runsFreely}
                </Badge>
              </Group>
              <Text size="xs" c="dimmed" lineClamp={3}>
                {description}
              </Text>
            </Stack>
          ))}
        </Lines>
      )}
    </Panel>
  );
}
