import { Button, Group, NativeSelect, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useAction } from '../../api/requests.ts';
import { Pair, Panel, Split } from '../layout/panels.tsx';
import { TryPanel } from '../layout/try-panel.tsx';
import { useCommonColumns } from '../records/common-columns.tsx';
import { Form } from '../records/form.tsx';
import { useAll, usePermission } from '../records/kind.ts';
import { RecordListPage } from '../records/record-list.tsx';
import type { RecordForm } from '../records/use-record-form.ts';
import { YamlInput } from '../records/yaml-input.tsx';
import { sources, useSourceColumn, useSourceOptions } from '../sources/source.ts';
import { draftDefinition, fieldOptions, type Report, reports } from './report.ts';
import { ReportTrial } from './report-trial.tsx';
import { useReportTexts } from './texts.ts';

export function ReportList(): ReactNode {
  const t = useReportTexts();
  const { column, filter } = useSourceColumn();
  return (
    <RecordListPage
      kind={reports}
      subtitle={({ definition }) =>
        fieldOptions(definition.metrics)
          .map(({ label }) => label)
          .join(' · ')
      }
      filters={[filter]}
      columns={[
        column,
        { heading: t.table, isDetail: true, cell: (report) => report.definition.table },
        useCommonColumns().updated,
      ]}
    />
  );
}

export function ReportEditor({ form }: { form: RecordForm<Report> }): ReactNode {
  const t = useReportTexts();
  const trial = usePermission(reports)('run') && (
    <TryPanel form={form} hint={t.tryHint}>
      {(report) => <ReportTrial report={report} />}
    </TryPanel>
  );
  return (
    <Split aside={trial}>
      <Form form={form}>
        <Panel>
          <Pair>
            <TextInput {...form.text('name')} required />
            <NativeSelect {...form.choice('dataSourceId', useSourceOptions())} required />
          </Pair>
          {!form.stored && <Drafting form={form} />}
          <YamlInput {...form.whole('definition')} required minRows={10} />
        </Panel>
      </Form>
    </Split>
  );
}

function Drafting({ form }: { form: RecordForm<Report> }): ReactNode {
  const t = useReportTexts();
  const { dataSourceId = '', name, definition } = form.values;
  const source = useAll(sources).data?.rows.find(({ id }) => id === dataSourceId);
  const tables = source?.allowedTables ?? [];
  const [chosen, setChosen] = useState('');
  const table = tables.includes(chosen) ? chosen : (tables[0] ?? '');
  const draft = useAction(() => draftDefinition(dataSourceId, table), {
    onSuccess: (drafted) => form.set({ definition: drafted, name: name || table }),
  });
  return (
    <Group align="flex-end" gap="xs">
      <NativeSelect
        label={t.table}
        flex="1 1 200px"
        disabled={!table}
        data={tables}
        value={table}
        onChange={(event) => setChosen(event.currentTarget.value)}
      />
      <Button
        variant="default"
        disabled={!table}
        loading={draft.isPending}
        onClick={() => draft.mutate()}
      >
        {definition ? t.redraft : t.draft}
      </Button>
    </Group>
  );
}
