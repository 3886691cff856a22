import { Switch, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Pair, Panel, Split } from '../layout/panels.tsx';
import { useCommonColumns } from '../records/common-columns.tsx';
import { Form } from '../records/form.tsx';
import { RecordListPage } from '../records/record-list.tsx';
import type { RecordForm } from '../records/use-record-form.ts';
import { type Provider, providers } from './model.ts';
import { useProviderTexts } from './texts.ts';

export function ProviderList(): ReactNode {
  const { fields } = useProviderTexts();
  const { status, updated, statusFilter } = useCommonColumns();
  return (
    <RecordListPage
      kind={providers}
      subtitle={(provider) => provider.providerDesc}
      filters={[statusFilter]}
      columns={[
        { heading: fields.providerCode[0], isDetail: true, cell: (it) => it.providerCode },
        { heading: fields.apiHost[0], isDetail: true, cell: (it) => it.apiHost },
        status,
        updated,
      ]}
    />
  );
}

export function ProviderEditor({ form }: { form: RecordForm<Provider> }): ReactNode {
  return (
    <Split>
      <Form form={form}>
        <Panel>
          <Pair>
            <TextInput {...form.text('providerName')} required />
            <TextInput {...form.text('providerCode')} required />
          </Pair>
          <TextInput {...form.text('apiHost')} inputMode="url" />
          <TextInput {...form.text('providerDesc')} />
          <TextInput {...form.number('sortOrder')} />
          <Textarea {...form.text('remark')} autosize minRows={2} />
          <Switch {...form.flag('status', '0', '1')} />
        </Panel>
      </Form>
    </Split>
  );
}
